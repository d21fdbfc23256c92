// The write buffer: recent entries in key order, behind a small filter.
//
// One thread at a time adds, with rising sequence numbers, while any number read without locks.
// A reader sees at least the entries that were added before it began. Keys and values stay where
// they are for the life of the memtable.

#ifndef SIFTDB_MEMTABLE_MEMTABLE_H_
#define SIFTDB_MEMTABLE_MEMTABLE_H_

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "memtable/memtable_filter.h"
#include "memtable/range_tombstone_log.h"
#include "memtable/record_tree.h"
#include "util/base/hash.h"
#include "util/kv/expiry_forecast.h"

namespace siftdb::internal {

class Memtable {
 public:
  // `expected_bytes` bounds the filter. A memtable that outgrows it still works.
  explicit Memtable(size_t expected_bytes, std::shared_ptr<SparePages> spare = nullptr);

  // Where a key will go. It holds until the next `Add`.
  struct Place {
    KeyHash hash{};
    Leaf* leaf = nullptr;  // null if it has not been looked for
  };
  // Starts loading what `Add` needs, so that the writer can do other work meanwhile.
  Place Approach(std::string_view key, Sequence sequence);
  void Add(std::string_view key, const Entry& entry, Place place);
  void Add(std::string_view key, const Entry& entry) { Add(key, entry, {}); }

  bool MayContain(KeyHash hash) const { return filter_.MayContain(hash); }
  void Prefetch(KeyHash hash) const { filter_.Prefetch(hash); }

  // For keys that are about to be added or found; as in `RecordTree`.
  void Prefetch(std::span<const std::string_view> keys) const { tree_.Prefetch(keys); }

  // The key's entries, which may include some that are newer than the reader.
  RecordChain Find(std::string_view key) const { return RecordChain(tree_.Find(key)); }

  // The first of `keys`, going in that direction, that has an entry after `since`. It takes time
  // logarithmic in the memtable's size, however much has been written to other keys.
  std::optional<std::string_view> FirstWrittenAfter(Sequence since, const KeySpan& keys,
                                                    Direction direction) const {
    if (last_sequence() <= since) return std::nullopt;
    return tree_.FirstWrittenAfter(since, keys, direction);
  }

  // These are in neither the filter nor the tree.
  const RangeTombstoneLog& range_tombstones() const { return range_tombstones_; }

  bool empty() const { return first_sequence() == Sequence{}; }
  // 0 while it is empty.
  Sequence first_sequence() const { return first_sequence_.get(); }
  Sequence last_sequence() const { return last_sequence_.get(); }

  size_t key_count() const { return tree_.key_count(); }
  size_t deletion_count() const { return deletion_count_.get(); }
  size_t operand_count() const { return operand_count_.get(); }
  // Of the keys and values that later puts and deletions here have replaced.
  size_t replaced_bytes() const { return replaced_bytes_.get(); }
  // What its values take in value files.
  uint64_t referenced_bytes() const { return referenced_bytes_.get(); }
  // Whether it has anything but plain values.
  bool needs_sweeping() const { return needs_sweeping_.get(); }
  KeyRange range() const;  // needs a key
  double ShareBefore(std::string_view key) const { return tree_.ShareBefore(key); }
  std::string_view KeyAtShare(double share) const { return tree_.KeyAtShare(share); }
  // When much of it will have expired.
  WallTime StaleAt() const;

  // What counts towards the write buffer's size, and what has been taken from the heap.
  size_t used_bytes() const { return arena_.used_bytes() + range_index_bytes(); }
  size_t memory_bytes() const;

 private:
  friend class MemtableIterator;

  size_t range_index_bytes() const {
    return range_tombstones_.count() * RangeTombstoneLog::kBytesPerDeletion;
  }

  void AddToTree(std::string_view key, const Entry& entry, Place place);

  // What every lookup reads is kept off the cache lines that every write changes.
  MemtableFilter filter_;
  RangeTombstoneLog range_tombstones_;

  alignas(kCacheLineBytes) Arena arena_;
  RecordTree tree_{arena_};
  Racy<Sequence> first_sequence_;
  Racy<Sequence> last_sequence_;
  Racy<size_t> deletion_count_;
  Racy<size_t> operand_count_;
  Racy<size_t> replaced_bytes_;
  Racy<uint64_t> referenced_bytes_;
  Racy<bool> needs_sweeping_;

  mutable Mutex expiry_mutex_;
  ExpiryForecast expiry_ ABSL_GUARDED_BY(expiry_mutex_);
};

using Memtables = std::span<const std::shared_ptr<const Memtable>>;

// Those of `memtables`, added to `others`.
RangeTombstones RangeTombstonesOf(Memtables memtables, RangeTombstones others = {});

// Walks a memtable's keys in either direction. For one thread at a time.
class MemtableIterator {
 public:
  explicit MemtableIterator(const Memtable& memtable) : tree_(&memtable.tree_) {}

  // To the first key at or after `key`.
  void Seek(std::string_view key);
  // To the last key before `key`, or the last of all.
  void SeekBefore(std::optional<std::string_view> key);

  // The rest need a valid iterator.
  bool valid() const { return slot_ < leaf_.count; }
  std::string_view key() const { return leaf_.records[slot_]->key(); }
  RecordChain entries() const { return RecordChain(leaf_.records[slot_]); }

  void Next() {
    if (++slot_ == leaf_.count) {
      EnterNextLeaf();
    } else if (slot_ + kPrefetchDistance < leaf_.count) {
      PrefetchRecord(slot_ + kPrefetchDistance);
    }
  }
  void Prev();

 private:
  // Neighbouring keys were written at unrelated times, so each record is a cache miss.
  static constexpr uint32_t kPrefetchDistance = 8;

  void PrefetchRecord(uint32_t slot) const {
    PrefetchBytes(reinterpret_cast<const char*>(leaf_.records[slot]), 3 * kCacheLineBytes);
  }
  void EnterNextLeaf();

  const RecordTree* tree_;
  LeafCopy leaf_;
  uint32_t slot_ = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_MEMTABLE_MEMTABLE_H_
