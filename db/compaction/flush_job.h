// Turns memtables into a run of level 0.

#ifndef SIFTDB_DB_COMPACTION_FLUSH_JOB_H_
#define SIFTDB_DB_COMPACTION_FLUSH_JOB_H_

#include <vector>

#include "absl/status/statusor.h"
#include "db/compaction/job_context.h"
#include "db/files/live_table.h"
#include "db/files/value_file.h"
#include "memtable/memtable.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {

struct FlushOutput {
  std::vector<TableRef> tables;
  ValueFiles value_files;  // all that they may refer to
  // The memtables' range tombstones that hide something, pointing into `all_tombstones`.
  std::vector<RangeTombstone> range_tombstones;
  RangeTombstones all_tombstones;
};

// With `kAtInsertions`, a long stretch of keys that falls between two older keys gets a table of
// its own. That table can then go down by trivial moves, so ordered keys are written once even
// beside other ordered streams, or beside a key that is updated all the time.
enum class FlushCuts { kNone, kAtInsertions };

// `memtables` are the read state's oldest. Those of their value files that are finished, and in the
// job's directory, are kept as they are. The values of the others are copied.
absl::StatusOr<FlushOutput> RunFlush(const JobContext& job, Memtables memtables, FlushCuts cuts);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_FLUSH_JOB_H_
