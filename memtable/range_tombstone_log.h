// A memtable's range deletions. The writer only appends, in constant time, and the next reader
// indexes what has come since the last. Safe to share between threads.

#ifndef SIFTDB_MEMTABLE_RANGE_TOMBSTONE_LOG_H_
#define SIFTDB_MEMTABLE_RANGE_TOMBSTONE_LOG_H_

#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "util/kv/range_tombstones.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class RangeTombstoneLog {
 public:
  // About what a deletion takes once it is indexed, apart from its keys.
  static constexpr size_t kBytesPerDeletion = 160;

  // The keys must outlive the log.
  void Add(const RangeTombstone& deletion) {
    const MutexLock lock(mutex_);
    unindexed_.push_back(deletion);
    count_.store(count() + 1, std::memory_order_release);
  }

  size_t count() const { return count_.load(std::memory_order_acquire); }

  // Null while there are none, which takes no lock.
  std::shared_ptr<const RangeTombstones> Indexed() const {
    if (count() == 0) [[likely]]
      return nullptr;
    const MutexLock lock(mutex_);
    if (!unindexed_.empty()) {
      auto next = std::make_shared<RangeTombstones>(*indexed_);
      next->Add(unindexed_);
      indexed_ = std::move(next);
      unindexed_ = {};
    }
    return indexed_;
  }

 private:
  std::atomic<size_t> count_ = 0;
  mutable Mutex mutex_;
  mutable std::vector<RangeTombstone> unindexed_ ABSL_GUARDED_BY(mutex_);
  mutable std::shared_ptr<const RangeTombstones> indexed_ ABSL_GUARDED_BY(mutex_) =
      std::make_shared<RangeTombstones>();
};

}  // namespace siftdb::internal

#endif  // SIFTDB_MEMTABLE_RANGE_TOMBSTONE_LOG_H_
