// What becomes due with no write to set it off: flushing memtables that hold back space or slow
// down reads, fitting the filters to the memory budget, and waking the compaction lane. Safe to
// share between threads.

#ifndef SIFTDB_DB_CHORES_H_
#define SIFTDB_DB_CHORES_H_

#include <chrono>
#include <map>

#include "absl/status/statusor.h"

#include "db/compaction/scheduler.h"
#include "db/tree/forest.h"
#include "db/tree/timeline.h"
#include "db/write/write_pipeline.h"
#include "util/cache/memory_ledger.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class Chores {
 public:
  static constexpr std::chrono::seconds kPeriod{1};

  Chores(const Forest& forest, const Timeline& timeline, const MemoryLedger& ledger,
         WritePipeline& pipeline, Scheduler& scheduler)
      : forest_(forest),
        timeline_(timeline),
        ledger_(ledger),

        pipeline_(pipeline),
        scheduler_(scheduler) {}

  // Once a period.
  void Run();

  // Returns when neither they nor the background jobs have anything left to do.
  absl::Status RunUntilIdle();

 private:
  // Of a tree's active memtable.
  struct Watch {
    Sequence first_sequence{};  // tells it from the one before
    Sequence last_sequence{};
    size_t range_deletions_weighed = 0;
    std::weak_ptr<const Version> weighed_against = {};
    std::chrono::nanoseconds loss_before{0};
  };

  // A memtable that is being written will soon be flushed anyway, unless someone is waiting.
  enum class Haste { kNone, kSomeoneWaits };

  absl::Status SealMemtables(Haste haste);
  bool IsWorthFlushing(const Tree& tree, const View& view, Watch& watch, Haste haste) const;
  absl::Status FitFilters();

  const Forest& forest_;
  const Timeline& timeline_;
  const MemoryLedger& ledger_;

  WritePipeline& pipeline_;
  Scheduler& scheduler_;

  Mutex mutex_;
  std::map<FamilyId, Watch> watches_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_CHORES_H_
