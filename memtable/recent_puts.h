// The last few hundred records of a memtable that could bring a key to life.
//
// They let a reader that found some keys dead a moment ago learn that they still are, without
// walking them again. One thread adds while any number read, without locks.

#ifndef SIFTDB_MEMTABLE_RECENT_PUTS_H_
#define SIFTDB_MEMTABLE_RECENT_PUTS_H_

#include <array>
#include <atomic>
#include <cstdint>

#include "memtable/record.h"

namespace siftdb::internal {

class RecentPuts {
 public:
  void Add(const Record* record) {
    const uint64_t count = count_.load(std::memory_order_relaxed);
    ring_[count % kCapacity].store(record, std::memory_order_release);
    count_.store(count + 1, std::memory_order_release);
  }

  // Calls `visit` with the key of each after `since`. False if it does not remember them all.
  template <typename Visit>
  bool ForEachSince(Sequence since, Visit visit) const {
    for (uint64_t position = count_.load(std::memory_order_acquire); position-- > 0;) {
      const Record* const record = ring_[position % kCapacity].load(std::memory_order_acquire);
      if (count_.load(std::memory_order_acquire) >= position + kCapacity) return false;
      if (record->entry().sequence <= since) break;
      visit(record->key());
    }
    return true;
  }

 private:
  static constexpr size_t kCapacity = 512;

  std::atomic<uint64_t> count_ = 0;
  std::array<std::atomic<const Record*>, kCapacity> ring_ = {};
};

}  // namespace siftdb::internal

#endif  // SIFTDB_MEMTABLE_RECENT_PUTS_H_
