// What flushes and compactions share: immutable inputs in, new tables out, with no lock held. Work
// that fails leaves no file behind, as far as it can.

#ifndef SIFTDB_DB_COMPACTION_MERGE_WRITER_H_
#define SIFTDB_DB_COMPACTION_MERGE_WRITER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "db/compaction/plan.h"
#include "db/files/live_table.h"
#include "db/files/new_tables.h"
#include "db/files/table_cache.h"
#include "db/version/read_state.h"
#include "db/version/run.h"
#include "db/version/version.h"
#include "table/format/table_filters.h"
#include "util/base/status.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

struct JobContext {
  FamilyId family;
  const ReadState& state;
  std::vector<ReadPoint> readers;  // as for `CompactionIterator`, and taken after the read state
  TableCache& tables;
  TargetSizes sizes;
  Interruption interruption;
};

struct MergeSpec {
  Memtables memtables = {};  // the read state's oldest
  std::span<const Run> runs = {};
  std::optional<std::string_view> end = {};
  const Version& older;  // what lies under the inputs

  int level = 0;
  FilterSpec filter = {};
  uint64_t table_bytes = NewRun::kAnySize;
  std::span<const std::string> cuts = {};
};

absl::StatusOr<std::vector<TableRef>> WriteMerged(const JobContext& job, const MergeSpec& merge);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_MERGE_WRITER_H_
