// What the write path and the background jobs count for `Stats`, and tell the user's callback.

#ifndef SIFTDB_DB_STATE_COUNTERS_H_
#define SIFTDB_DB_STATE_COUNTERS_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <utility>

#include "siftdb/event.h"
#include "util/sync/counters.h"
#include "util/sync/lock_order.h"

namespace siftdb::internal {

enum class WalCount { kByte, kSync, kCount };
using WalCounters = Counters<WalCount>;

// For each family. Each change stands for far more work than it costs, so threads can share them.
struct WorkCounters {
  std::atomic<uint64_t> value_bytes = 0;
  std::atomic<uint64_t> flushes = 0;
  std::atomic<uint64_t> flush_bytes = 0;
  std::atomic<uint64_t> compactions = 0;
  std::atomic<uint64_t> compaction_bytes = 0;
  std::atomic<int64_t> compaction_stall_ns = 0;
  std::atomic<int64_t> flush_stall_ns = 0;
};

// Safe to share between threads.
class EventListener {
 public:
  explicit EventListener(std::function<void(const Event&)> callback)
      : callback_(std::move(callback)) {}

  // The callback may read the database, so the caller must hold none of the locks that reads take.
  void Notify(const Event& event) const {
    AssertNoLockFrom(LockRank::kCatalog);
    if (callback_ != nullptr) callback_(event);
  }

 private:
  const std::function<void(const Event&)> callback_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_STATE_COUNTERS_H_
