// Who has how much of a memory budget, and the block cache, which has what is left. A database
// without a budget has a ledger with no limit. Safe to share between threads.
//
//   | write buffers: 1/5 | jobs: 1/16 | indexes, then filters, then the cache |

#ifndef SIFTDB_UTIL_CACHE_MEMORY_LEDGER_H_
#define SIFTDB_UTIL_CACHE_MEMORY_LEDGER_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "siftdb/memory_budget.h"
#include "util/cache/block_cache.h"
#include "util/cache/value_cache.h"
#include "util/memory/spare_pages.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class MemoryLedger : public std::enable_shared_from_this<MemoryLedger> {
  struct Refund;

 public:
  // Holds part of the budget until it is destroyed.
  using Charge = std::unique_ptr<MemoryLedger, Refund>;

  static std::shared_ptr<MemoryLedger> Of(const MemoryBudget& budget) { return budget.ledger_; }

  MemoryLedger(std::optional<size_t> limit_bytes, size_t cache_bytes);

  std::optional<size_t> limit_bytes() const { return limit_bytes_; }
  BlockCache& cache() { return cache_; }
  ValueCache& values() { return values_; }
  // For memtables. It keeps none under a limit, which has no share for idle memory.
  const std::shared_ptr<SparePages>& spare_pages() const { return spare_pages_; }

  // For each memtable that is being written to.
  Charge ChargeBuffer();
  // The size of a write buffer that has the share to itself, and among those charged now.
  size_t lone_buffer_bytes() const { return lone_buffer_bytes_; }
  size_t buffer_bytes() const { return buffer_bytes_.load(std::memory_order_relaxed); }

  // How many jobs their share of a limit has room for.
  size_t jobs_that_fit() const;

  Charge ChargeIndex(size_t size_bytes);
  // Null if there is no room.
  Charge ChargeFilter(size_t size_bytes);

  // Negative once indexes have grown into what filters hold.
  int64_t filter_room_bytes() const;
  // What would be too much even without any filter.
  size_t excess_bytes() const;

  // Call about once a second. `malloc` keeps what is freed for the thread that allocated it, so
  // what the cache gives up to indexes and filters would otherwise be taken twice.
  void ReleaseFreedMemory();

 private:
  struct Holdings {
    int64_t buffers = 0;
    int64_t index_bytes = 0;
    int64_t filter_bytes = 0;
  };

  struct Refund {
    std::shared_ptr<MemoryLedger> keep_alive;
    Holdings amount;

    void operator()(MemoryLedger* ledger) const;
  };

  Charge Take(const Holdings& amount) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Change(const Holdings& amount, int sign) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  int64_t Room() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::optional<size_t> limit_bytes_;
  const size_t lone_buffer_bytes_;
  std::atomic<size_t> buffer_bytes_ = lone_buffer_bytes_;
  BlockCache cache_;
  ValueCache values_{cache_};
  const std::shared_ptr<SparePages> spare_pages_ = std::make_shared<SparePages>();

  std::atomic<bool> has_changed_ = false;  // under a limit, since the heap was last trimmed

  mutable Mutex mutex_{LockRank::kMemoryLedger};
  Holdings held_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_CACHE_MEMORY_LEDGER_H_
