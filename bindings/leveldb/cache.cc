// `leveldb::NewLRUCache`. A database takes only its capacity, but programs also keep their own
// objects in one.

#include <leveldb/cache.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "bindings/leveldb/sizes.h"
#include "bindings/leveldb/status.h"

namespace siftdb::drop_in {
namespace {

class LruCache final : public leveldb::Cache {
 public:
  using Deleter = void (*)(const leveldb::Slice& key, void* value);

  explicit LruCache(size_t capacity) : capacity_(static_cast<Cache*>(this), capacity) {}
  ~LruCache() override { Prune(); }

  Handle* Insert(const leveldb::Slice& key, void* value, size_t charge, Deleter deleter) override {
    const std::lock_guard lock(mutex_);
    Entry& entry = held_.emplace_front(key.ToString(), value, charge, deleter);
    entry.place = held_.begin();
    if (capacity_.get() == 0) return &entry;
    Forget(entry.key);
    by_key_.emplace(entry.key, &entry);
    entry.is_listed = true;
    total_charge_ += charge;
    while (total_charge_ > capacity_.get() && !idle_.empty()) Forget(idle_.back().key);
    return &entry;
  }

  Handle* Lookup(const leveldb::Slice& key) override {
    const std::lock_guard lock(mutex_);
    const auto found = by_key_.find(ToView(key));
    if (found == by_key_.end()) return nullptr;
    Entry& entry = *found->second;
    if (entry.handles++ == 0) held_.splice(held_.begin(), idle_, entry.place);
    return &entry;
  }

  void Release(Handle* handle) override {
    const std::lock_guard lock(mutex_);
    Entry& entry = *static_cast<Entry*>(handle);
    if (--entry.handles > 0) return;
    idle_.splice(idle_.begin(), held_, entry.place);
    if (!entry.is_listed) Destroy(entry);
  }

  void* Value(Handle* handle) override { return static_cast<Entry*>(handle)->value; }

  void Erase(const leveldb::Slice& key) override {
    const std::lock_guard lock(mutex_);
    Forget(ToView(key));
  }

  uint64_t NewId() override { return ++last_id_; }

  void Prune() override {
    const std::lock_guard lock(mutex_);
    while (!idle_.empty()) Forget(idle_.back().key);
  }

  size_t TotalCharge() const override {
    const std::lock_guard lock(mutex_);
    return total_charge_;
  }

 private:
  struct Entry : Handle {
    Entry(std::string key, void* value, size_t charge, Deleter deleter)
        : key(std::move(key)), value(value), charge(charge), deleter(deleter) {}

    std::string key;
    void* value;
    size_t charge;
    Deleter deleter;
    size_t handles = 1;
    bool is_listed = false;  // in `by_key_`
    std::list<Entry>::iterator place;
  };

  // An entry that is held lives on until its last handle is released.
  void Forget(std::string_view key) {
    const auto node = by_key_.extract(key);
    if (node.empty()) return;
    Entry& entry = *node.mapped();
    entry.is_listed = false;
    total_charge_ -= entry.charge;
    if (entry.handles == 0) Destroy(entry);
  }

  void Destroy(Entry& entry) {
    entry.deleter(entry.key, entry.value);
    idle_.erase(entry.place);
  }

  const StatedSize capacity_;
  std::atomic<uint64_t> last_id_ = 0;

  mutable std::mutex mutex_;  // for the rest
  std::list<Entry> held_;
  std::list<Entry> idle_;  // with no handles, the last used first
  absl::flat_hash_map<std::string_view, Entry*> by_key_;
  size_t total_charge_ = 0;
};

}  // namespace
}  // namespace siftdb::drop_in

namespace leveldb {

Cache::~Cache() = default;

Cache* NewLRUCache(size_t capacity) { return new siftdb::drop_in::LruCache(capacity); }

}  // namespace leveldb
