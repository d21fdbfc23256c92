// A flush and a compaction, from taking the inputs to reporting the result.
//
// One flush and one compaction may run at a time, on any threads. They cannot conflict: a flush
// only adds a table that is newer than any that a compaction has picked. A job whose family is
// dropped meanwhile stops, and is OK.

#ifndef SIFTDB_DB_COMPACTION_JOBS_H_
#define SIFTDB_DB_COMPACTION_JOBS_H_

#include <span>

#include "absl/status/status.h"
#include "db/compaction/installer.h"
#include "db/compaction/picker.h"
#include "db/tree/forest.h"
#include "db/tree/new_tables.h"
#include "db/tree/timeline.h"
#include "db/work_counters.h"
#include "util/base/clock.h"
#include "util/base/status.h"
#include "util/sync/executor.h"

namespace siftdb::internal {

class Jobs {
 public:
  Jobs(Installer& installer, const Timeline& timeline, const TableSite& site, Clock& clock,
       Executor& executor, const EventSink& events)
      : installer_(installer),
        timeline_(timeline),
        site_(site),
        clock_(clock),
        executor_(executor),
        events_(events) {}

  // The tree must have a sealed memtable, or be closed.
  absl::Status FlushOldestMemtable(Tree& tree, Interruption interruption);

  // With no writer and no other job running: moves all memtables into tables, in one step that does
  // not rely on the logs.
  absl::Status FlushEverything(const Trees& trees);

  // `plan` must have been made since the last compaction ended.
  absl::Status Compact(Tree& tree, const CompactionPlan& plan, Interruption interruption);

 private:
  absl::StatusOr<TreeEdit> WriteOldest(Tree& tree, size_t memtables, Interruption interruption);
  void Report(Event::Kind kind, const TreeEdit& edit, std::chrono::steady_clock::time_point start);

  Installer& installer_;
  const Timeline& timeline_;
  const TableSite site_;
  Clock& clock_;
  Executor& executor_;
  const EventSink& events_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_JOBS_H_
