// The work of a flush or a compaction: immutable inputs in, new tables out, with no lock held.

#ifndef SIFTDB_DB_COMPACTION_MERGE_H_
#define SIFTDB_DB_COMPACTION_MERGE_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "db/compaction/retention.h"
#include "db/manifest/manifest.h"
#include "db/read/merge_cursor.h"
#include "table/table_builder.h"

namespace siftdb::internal {

struct MergeOutput {
  TableStore& store;
  Manifest& manifest;  // only for file numbers
  TableSettings settings;
  uint64_t table_bytes;  // a table ends once it has this many
};

// Asked now and then. An error stops the merge, which then returns it.
using Interruption = absl::FunctionRef<absl::Status()>;

// Writes what survives of `inputs` to synced tables, in key order. A merge that fails leaves no
// file behind, as far as it can.
absl::StatusOr<std::vector<TableRef>> Merge(MergeCursor inputs, const Retention& retention,
                                            const MergeOutput& output, Interruption interruption);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_MERGE_H_
