#include "db/compaction/flush_job.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <span>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "db/compaction/filter_budget.h"
#include "db/compaction/insertions.h"
#include "db/compaction/merge_writer.h"
#include "db/compaction/plan.h"
#include "db/format/settings.h"
#include "db/read/merging_iterator.h"
#include "db/version/run.h"
#include "db/version/value_file_set.h"
#include "db/version/version.h"
#include "siftdb/options.h"
#include "util/base/status.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"

namespace siftdb::internal {
namespace {

absl::StatusOr<std::vector<std::string>> InsertionsOf(const Memtable& memtable,
                                                      const Version& version,
                                                      const TargetSizes& sizes) {
  constexpr size_t kMaxParts = 128;
  const size_t parts = std::min({kMaxParts, memtable.key_count() / kLeastKeysInPart,
                                 static_cast<size_t>(memtable.used_bytes() / sizes.small_bytes())});
  if (parts < 2) return std::vector<std::string>();
  std::vector<std::string> marks(parts + 1);
  for (size_t i = 0; i <= parts; ++i)
    marks[i] = memtable.KeyAtShare(static_cast<double>(i) / static_cast<double>(parts));
  auto runs = version.TablesOfEachRun();
  for (Run& run : runs) run = Overlapping(run, memtable.range());
  return FindInsertions(marks, runs);
}

// Programs often delete a range just in case. Each such tombstone would make some table look worth
// rewriting, so this looks whether there is anything under it.
void DropIdleTombstones(std::vector<RangeTombstone>& tombstones, std::span<const Run> runs) {
  constexpr int kMaxKeysLookedAt = 8;
  std::ranges::sort(tombstones, {}, &RangeTombstone::begin);
  MergingIterator rows({}, runs, {}, {});
  std::erase_if(tombstones, [&](const RangeTombstone& tombstone) {
    rows.Seek(tombstone.begin);
    for (int keys = 0; rows.valid() && rows.key() < tombstone.end; rows.Advance()) {
      bool hides = ++keys > kMaxKeysLookedAt;
      rows.ForEachEntry(
          [&](const Entry& entry) { return !(hides |= entry.sequence < tombstone.sequence); });
      if (hides) return false;
    }
    return rows.status().ok();
  });
}

}  // namespace

absl::StatusOr<FlushOutput> RunFlush(const JobContext& job, Memtables memtables, FlushCuts cuts) {
  const Version& version = *job.state.version;
  std::vector<std::string> insertions;
  if (cuts == FlushCuts::kAtInsertions && memtables.size() == 1) {
    SIFTDB_ASSIGN_OR_RETURN(insertions, InsertionsOf(*memtables.front(), version, job.sizes));
  }
  // Tables that will move to the last level as they are do not count as a small run.
  const FilterOptions& filter = job.state.options().filter;
  FlushOutput output;
  ValueFiles abandoned;
  for (const UnflushedValueFile& each : job.state.unflushed_value_files) {
    if (!each.IsOf(memtables)) continue;
    const bool is_kept = each.file->is_finished() && each.file->IsOf(job.tables);
    (is_kept ? output.value_files : abandoned).push_back(each.file);
  }
  SIFTDB_ASSIGN_OR_RETURN(
      MergeOutput written,
      WriteMerged(
          job, {.memtables = memtables,
                .older = version,
                .filter = insertions.empty() ? FilterForFlush(filter, memtables, version, job.sizes)
                                             : FilterForMovingTables(filter),
                .cuts = insertions,
                .abandoned = abandoned}));
  output.tables = std::move(written.tables);
  std::ranges::move(written.value_files, std::back_inserter(output.value_files));

  output.all_tombstones = RangeTombstonesOf(memtables);
  output.range_tombstones = output.all_tombstones.List();
  if (output.range_tombstones.empty()) return output;
  // A snapshot may have kept in the new tables what a tombstone hides.
  const std::vector<const LiveTable*> new_run = PointersTo(output.tables);
  auto runs = version.TablesOfEachRun();
  runs.insert(runs.begin(), new_run);
  DropIdleTombstones(output.range_tombstones, runs);
  return output;
}

}  // namespace siftdb::internal
