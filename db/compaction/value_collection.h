// Collects the garbage of value files: copies the records that the tables still refer to into one
// new file, under their old addresses.
//
// A finished file never gains a reference, since compactions only pass on those that they read. So
// a record that the job's version does not refer to is dead in every later one, and readers of
// earlier versions keep the old file.

#ifndef SIFTDB_DB_COMPACTION_VALUE_COLLECTION_H_
#define SIFTDB_DB_COMPACTION_VALUE_COLLECTION_H_

#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "db/compaction/job_context.h"
#include "db/files/value_file.h"

namespace siftdb::internal {

// Null if nothing in `files` is alive.
absl::StatusOr<std::shared_ptr<ValueFile>> CopyLiveValues(const JobContext& job,
                                                          std::span<const ValueFile* const> files);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_VALUE_COLLECTION_H_
