// Carries out a plan for the job's version, and says what becomes of its tables.

#ifndef SIFTDB_DB_COMPACTION_COMPACTION_JOB_H_
#define SIFTDB_DB_COMPACTION_COMPACTION_JOB_H_

#include "absl/status/statusor.h"
#include "db/compaction/merge_writer.h"
#include "db/compaction/plan.h"
#include "db/version/version.h"
#include "util/sync/executor.h"

namespace siftdb::internal {

absl::StatusOr<VersionEdit> RunCompaction(const JobContext& job, const CompactionPlan& plan,
                                          Executor& executor);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_COMPACTION_JOB_H_
