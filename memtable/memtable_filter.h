// The filter in front of a memtable's tree. It grows with the memtable, so that one key does not
// take the memory that a full write buffer needs.
//
// One thread at a time writes, and any number read without locks.

#ifndef SIFTDB_MEMTABLE_MEMTABLE_FILTER_H_
#define SIFTDB_MEMTABLE_MEMTABLE_FILTER_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "memtable/record_tree.h"
#include "util/base/hash.h"
#include "util/base/prefetch.h"

namespace siftdb::internal {

class MemtableFilter {
 public:
  using Word = std::atomic<uint64_t>;

  // It grows no further than a memtable of `expected_bytes` needs.
  explicit MemtableFilter(size_t expected_bytes) : expected_bytes_(expected_bytes) {}

  bool MayContain(KeyHash hash) const {
    const Word* const array = published_.load(std::memory_order_acquire);
    if (array == nullptr) return false;
    const uint64_t wanted = BitsOf(hash);
    return (array[IndexOf(hash, array)].load(std::memory_order_relaxed) & wanted) == wanted;
  }

  void Prefetch(KeyHash hash) const {
    const Word* const array = published_.load(std::memory_order_acquire);
    if (array != nullptr) PrefetchLine(&array[IndexOf(hash, array)]);
  }

  size_t memory_bytes() const { return memory_bytes_.get(); }

  // The rest is for the writer.

  // Call before adding a key to a memtable that has `keys` in its `used_bytes`.
  void MakeRoom(size_t used_bytes, const RecordTree& keys) {
    if (used_bytes >= capacity_bytes_) [[unlikely]]
      Grow(used_bytes, keys);
  }

  void Add(KeyHash hash) {
    Word& word = writable_[IndexOf(hash, writable_)];
    word.store(word.load(std::memory_order_relaxed) | BitsOf(hash), std::memory_order_relaxed);
  }

 private:
  // An array starts with the count of its filter words, so that one pointer publishes both. The
  // count has a cache line to itself, which the writer leaves alone.
  static constexpr size_t kHeaderWords = kCacheLineBytes / sizeof(Word);

  // A key sets four bits of one word: the cheapest test there is, and a false positive costs only
  // a search of the tree.
  static uint64_t BitsOf(KeyHash hash) {
    const uint64_t bits = Raw(hash);
    return uint64_t{1} << (bits & 63) | uint64_t{1} << (bits >> 6 & 63) |
           uint64_t{1} << (bits >> 12 & 63) | uint64_t{1} << (bits >> 18 & 63);
  }
  static size_t IndexOf(KeyHash hash, const Word* array) {
    return kHeaderWords + ((Raw(hash) >> 32) * array->load(std::memory_order_relaxed) >> 32);
  }

  void Grow(size_t used_bytes, const RecordTree& keys);

  std::atomic<const Word*> published_ = nullptr;  // made for the first key
  Word* writable_ = nullptr;
  size_t capacity_bytes_ = 0;  // of the memtable that the present array is made for
  const size_t expected_bytes_;
  std::vector<std::vector<Word>> arrays_;  // a reader may still be in an outgrown one
  Racy<size_t> memory_bytes_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_MEMTABLE_MEMTABLE_FILTER_H_
