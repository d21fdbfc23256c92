// Runs one flush or compaction, from taking the inputs to reporting the result. It holds no state,
// and any number of threads may use it. A job whose family is dropped meanwhile stops, and is OK.

#ifndef SIFTDB_DB_BACKGROUND_JOB_RUNNER_H_
#define SIFTDB_DB_BACKGROUND_JOB_RUNNER_H_

#include <chrono>
#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "db/catalog/catalog.h"
#include "db/compaction/merge_writer.h"
#include "db/compaction/plan.h"
#include "db/files/table_cache.h"
#include "db/state/counters.h"
#include "db/state/snapshot_list.h"
#include "db/version/column_family.h"
#include "db/version/read_state.h"
#include "db/wal/wal_set.h"
#include "siftdb/event.h"
#include "util/base/clock.h"
#include "util/base/status.h"
#include "util/kv/entry.h"
#include "util/sync/executor.h"

namespace siftdb::internal {

class JobRunner {
 public:
  JobRunner(Catalog& catalog, const SnapshotList& snapshots, TableCache& tables, WalSet& wals,
            Clock& clock, Executor& executor, const EventListener& events)
      : catalog_(catalog),
        snapshots_(snapshots),
        tables_(tables),
        wals_(wals),
        clock_(clock),
        executor_(executor),
        events_(events) {}

  absl::Status MakeSpareWal();

  // The oldest immutable memtable, if there is one. One at a time for each family.
  absl::Status Flush(ColumnFamily& family, Interruption interruption);

  // With no writer and no other job running: moves all memtables into tables and starts new logs,
  // in one step that does not rely on the old ones.
  absl::Status Restart(const ColumnFamilies& families);

  // `plan` is for the version of `state`, and no running compaction may conflict with it.
  absl::Status Compact(ColumnFamily& family, const ReadState& state, const CompactionPlan& plan,
                       Interruption interruption);

  // Removes the files that the family's edits have left unused.
  void CleanUp(ColumnFamily& family);

  ReadPoint Horizon(const ReadState& state) const {
    return snapshots_.Horizon(state.LastSequence());
  }

 private:
  JobContext ContextFor(const ColumnFamily& family, const ReadState& state,
                        Interruption interruption) const;
  void Report(Event::Kind kind, ColumnFamily& family, uint64_t written_bytes,
              std::chrono::steady_clock::time_point start) const;

  Catalog& catalog_;
  const SnapshotList& snapshots_;
  TableCache& tables_;
  WalSet& wals_;
  Clock& clock_;
  Executor& executor_;
  const EventListener& events_;
};

// A copy without the memtables, which a long compaction must not keep in memory.
std::shared_ptr<const ReadState> TablesOnly(const ReadState& state);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_BACKGROUND_JOB_RUNNER_H_
