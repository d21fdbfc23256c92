#include "db/compaction/jobs.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "db/compaction/filter_budget.h"
#include "util/status.h"

namespace siftdb::internal {
namespace {

constexpr uint64_t kOneTable = std::numeric_limits<uint64_t>::max();

// The filter bits for `keys` new keys in `level`, beside the tables of `rest`.
double FilterBitsInLevel(double budget, uint64_t keys, int level, const Version& rest) {
  std::vector<RunLoad> others;
  for (const Run run : rest.runs()) {
    if (level > 0 && run.data() == rest.levels()[level].data()) {
      keys += TotalKeys(run);
    } else {
      others.push_back({TotalKeys(run), TotalFilterBytes(run)});
    }
  }
  return FilterBitsForRun(budget, keys, others);
}

double FilterBitsForFlush(double budget, const Memtable& memtable, const Version& version) {
  // A table that overlaps nothing will move to the last level as it is, so it is no small run.
  const auto overlaps = [range = memtable.range()](Run run) {
    return !Overlapping(run, range).empty();
  };
  if (std::ranges::none_of(version.runs(), overlaps)) return budget;

  // The tables of level 0 that are due to be compacted will be part of the run below before long.
  std::vector<RunLoad> others;
  for (const Run run : version.runs()) others.push_back({TotalKeys(run), TotalFilterBytes(run)});
  const size_t level0_count = version.levels()[0].size();
  others.resize(std::max(others.size(), level0_count + 1));
  for (size_t run = level0_count % kLevel0CompactionCount; run < level0_count; ++run) {
    const uint64_t keys = std::exchange(others[run], {}).keys;
    others[level0_count].keys += keys;
    others[level0_count].filter_bytes += std::llround(static_cast<double>(keys) * budget / 8);
  }
  return FilterBitsForRun(budget, memtable.key_count(), others);
}

// The tables that will lie under a plan's output.
Levels OlderThan(const CompactionPlan& plan, const Version& version) {
  Levels older = version.levels();
  if (plan.output_level == 0) {
    older[0].erase(older[0].begin(), std::ranges::find(older[0], plan.runs.back().front()) + 1);
  } else {
    std::fill_n(older.begin(), plan.output_level + 1, std::vector<TableRef>());
  }
  return older;
}

}  // namespace

absl::Status Jobs::FlushOldestMemtable(Interruption interruption) {
  const std::shared_ptr<const View> view = tree_.view();
  const std::shared_ptr<const Memtable>& memtable = view->memtables.back();
  const std::vector<Sequence> snapshots = timeline_.Snapshots();
  const double bits = FilterBitsForFlush(settings_.filter_bits_per_key, *memtable, *view->version);
  VersionEdit edit;
  SIFTDB_ASSIGN_OR_RETURN(
      edit.added, Merge(MergeCursor({&memtable, 1}, {}, {}), Retention(snapshots, *view->version),
                        Output(bits, kOneTable), interruption));
  SIFTDB_RETURN_IF_ERROR(Install(edit, memtable->last_sequence()));
  counters_.Add(WorkEvent::kFlush);
  counters_.Add(WorkEvent::kFlushByte, TotalBytes(edit.added));
  return absl::OkStatus();
}

absl::Status Jobs::Compact(const CompactionPlan& plan, Interruption interruption) {
  VersionEdit edit{.removed = plan.tables(), .added = {}, .level = plan.output_level};
  if (plan.move_only) {
    edit.added = edit.removed;
    return Install(edit, std::nullopt);
  }

  const std::shared_ptr<const Version> version = tree_.view()->version;
  const Version older(OlderThan(plan, *version));
  const std::vector<Sequence> snapshots = timeline_.Snapshots();
  const double bits = FilterBitsInLevel(settings_.filter_bits_per_key, TotalKeys(edit.removed),
                                        edit.level, *version->With(edit));
  const std::vector<Run> runs(plan.runs.begin(), plan.runs.end());
  SIFTDB_ASSIGN_OR_RETURN(
      edit.added,
      Merge(MergeCursor({}, runs, {}), Retention(snapshots, older),
            Output(bits, edit.level == 0 ? kOneTable : sizes_.table_bytes), interruption));
  SIFTDB_RETURN_IF_ERROR(Install(edit, std::nullopt));
  for (const TableRef& table : edit.removed) table->MarkObsolete();
  counters_.Add(WorkEvent::kCompaction);
  counters_.Add(WorkEvent::kCompactionByte, TotalBytes(edit.added));
  return absl::OkStatus();
}

MergeOutput Jobs::Output(double filter_bits_per_key, uint64_t table_bytes) const {
  return {store_,
          manifest_,
          {.filter_bits_per_key = filter_bits_per_key, .codec = settings_.codec},
          table_bytes};
}

// A memtable and its log end together, so a flush makes that log needless and never has to sync it.
absl::Status Jobs::Install(const VersionEdit& edit, std::optional<Sequence> flushed) {
  const MutexLock lock(install_mutex_);
  std::shared_ptr<const Version> next = tree_.view()->version->With(edit);
  SIFTDB_RETURN_IF_ERROR(manifest_.Update([&](ManifestState& state) {
    FamilyState& family = state.families.front();
    family.tables = next->Listing();
    if (!flushed.has_value()) return;
    family.flushed_sequence = *flushed;
    for (const FileNumber covered : logs_.CoveredBy(*flushed)) {
      std::erase_if(state.logs, [&](const ListedLog& log) { return log.number == covered; });
    }
  }));
  tree_.Install(std::move(next), flushed.has_value());
  if (flushed.has_value()) logs_.Retire(*flushed);
  return absl::OkStatus();
}

}  // namespace siftdb::internal
