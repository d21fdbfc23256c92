// What becomes due with no write to set it off. Safe to share between threads.

#ifndef SIFTDB_DB_BACKGROUND_PERIODIC_TASKS_H_
#define SIFTDB_DB_BACKGROUND_PERIODIC_TASKS_H_

#include <chrono>
#include <map>

#include "absl/base/thread_annotations.h"
#include "db/background/scheduler.h"
#include "db/catalog/catalog.h"
#include "db/compaction/policy.h"
#include "db/state/counters.h"
#include "db/state/sequencer.h"
#include "db/state/snapshot_list.h"
#include "db/version/column_family.h"
#include "db/version/column_family_set.h"
#include "db/wal/wal_set.h"
#include "util/cache/memory_ledger.h"
#include "util/kv/entry.h"
#include "util/sync/lock_order.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class PeriodicTasks {
 public:
  static constexpr std::chrono::seconds kPeriod{1};

  PeriodicTasks(const ColumnFamilySet& families, const Sequencer& sequencer,
                const SnapshotList& snapshots, const WalSet& wals, MemoryLedger& ledger,
                Catalog& catalog, Scheduler& scheduler, const EventListener& events)
      : families_(families),
        sequencer_(sequencer),
        snapshots_(snapshots),
        wals_(wals),
        ledger_(ledger),
        catalog_(catalog),
        scheduler_(scheduler),
        events_(events) {}

  // The families whose active memtables hold back space or slow down reads.
  ColumnFamilies DueForFlush(bool someone_waits);

  // Has every family searched for garbage.
  void ScheduleCompactions(bool someone_waits);

  // Lets go of old read states, and fits the filters and the heap to a memory budget.
  void FitMemory();

 private:
  const ColumnFamilySet& families_;
  const Sequencer& sequencer_;
  const SnapshotList& snapshots_;
  const WalSet& wals_;
  MemoryLedger& ledger_;
  Catalog& catalog_;
  Scheduler& scheduler_;
  const EventListener& events_;

  Mutex mutex_{LockRank::kPeriodic};
  std::map<FamilyId, FlushPolicy> policies_ ABSL_GUARDED_BY(mutex_);
  Sequence last_seen_ ABSL_GUARDED_BY(mutex_){};
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_BACKGROUND_PERIODIC_TASKS_H_
