// What flushes and compactions share: immutable inputs in, new tables out, with no lock held. Work
// that fails leaves no file behind, as far as it can.

#ifndef SIFTDB_DB_COMPACTION_MERGE_WRITER_H_
#define SIFTDB_DB_COMPACTION_MERGE_WRITER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "db/compaction/job_context.h"
#include "db/files/live_table.h"
#include "db/files/new_tables.h"
#include "db/files/value_file.h"
#include "db/version/run.h"
#include "db/version/version.h"
#include "memtable/memtable.h"
#include "table/format/table_filters.h"
#include "util/kv/key.h"

namespace siftdb::internal {

struct MergeSpec {
  Memtables memtables = {};  // the read state's oldest
  std::span<const Run> runs = {};
  KeySpan keys = {};
  const Version& older;  // what lies under the inputs

  int level = 0;
  FilterSpec filter = {};
  uint64_t table_bytes = NewRun::kAnySize;
  uint64_t table_keys = NewRun::kAnySize;
  std::span<const std::string> cuts = {};
  bool is_manual = false;
  // The memtables' value files that will not be kept.
  std::span<const std::shared_ptr<ValueFile>> abandoned = {};
};

struct MergeOutput {
  std::vector<TableRef> tables;
  ValueFiles value_files;  // new ones
};

absl::StatusOr<MergeOutput> WriteMerged(const JobContext& job, const MergeSpec& merge);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_MERGE_WRITER_H_
