#include "db/compaction/tier_picker.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <set>
#include <span>
#include <utility>

#include "db/compaction/level_picker.h"
#include "db/files/live_table.h"
#include "db/version/sorted_run.h"
#include "util/kv/key.h"

namespace siftdb::internal {
namespace {

using Runs = std::span<const std::shared_ptr<const SortedRun>>;

// A run is outweighed if it has at most this share of the newer runs' bytes. It is under 1 so that
// the choice between equal sizes is not left to noise.
constexpr double kOutweighedShare = 0.9;
// Fewer would gain one run for a whole merge.
constexpr size_t kLeastRunsInSweep = 3;
// Where each run is larger than all newer ones, no merge is cheap. This many merge even so.
constexpr size_t kMostUnmergedRuns = kLevel0CompactionRuns + 3;

Runs RunsAfter(const Version& version, std::optional<Epoch> busy) {
  Runs runs = version.level0();
  while (!runs.empty() && runs.back()->id().epoch <= busy) runs = runs.first(runs.size() - 1);
  return runs;
}

// What taking level 0 down may rewrite of the base level: the tables in its ranges, and the small
// ones beside them.
std::set<const LiveTable*> BaseTablesInTheWay(const Version& version, const TargetSizes& sizes) {
  const Run base = version.TablesOf({LevelBelow(0, version, sizes)});
  std::set<const LiveTable*> taken;
  for (const auto& run : version.level0()) {
    for (const LiveTable* table : run->tables()) {
      const KeyRange range = table->range();
      const Run near = WithSmallNeighbours(base, {range.smallest, KeyAfter(range.largest)}, sizes);
      taken.insert(near.begin(), near.end());
    }
  }
  return taken;
}

}  // namespace

uint64_t BaseRewrite::ExpectedBytes(const Version& version, const TargetSizes& sizes) const {
  uint64_t bytes = 0;
  for (const LiveTable* table : BaseTablesInTheWay(version, sizes)) bytes += table->size_bytes();
  return std::llround(share_ * static_cast<double>(bytes));
}

void BaseRewrite::NoteBegun(const Version& version, const TargetSizes& sizes) {
  const RunId base{LevelBelow(0, version, sizes)};
  for (const LiveTable* table : BaseTablesInTheWay(version, sizes)) {
    in_the_way_.emplace_back(base, *table);
    bytes_in_the_way_ += table->size_bytes();
  }
}

void BaseRewrite::NoteEnded(const Version& version) {
  if (bytes_in_the_way_ == 0) return;
  uint64_t spared_bytes = 0;
  for (const TableTicket& table : std::exchange(in_the_way_, {})) {
    if (const auto spared = table.FindIn(version)) spared_bytes += TotalsOf(spared->tables).bytes;
  }
  share_ = 1 - static_cast<double>(spared_bytes) /
                   static_cast<double>(std::exchange(bytes_in_the_way_, 0));
}

std::optional<Sweep> DueSweep(const Version& version, std::optional<Epoch> busy,
                              const TargetSizes& sizes, const BaseRewrite& base) {
  const Runs runs = RunsAfter(version, busy);
  if (runs.size() < kLevel0CompactionRuns) return std::nullopt;

  // The oldest run that is outweighed, or else the one that comes nearest to it.
  Sweep best{runs.front()->id().epoch};
  double best_share = std::numeric_limits<double>::infinity();
  uint64_t newer_bytes = 0;
  const auto consider = [&](std::optional<Epoch> into, uint64_t bytes) {
    const double share = static_cast<double>(bytes) / static_cast<double>(newer_bytes + 1);
    if (share > std::max(best_share, kOutweighedShare)) return;
    best.into = into;
    best_share = share;
  };
  for (size_t i = 0; i < runs.size(); ++i) {
    if (i + 1 >= kLeastRunsInSweep) consider(runs[i]->id().epoch, runs[i]->totals().bytes);
    newer_bytes += runs[i]->totals().bytes;
  }
  if (!busy.has_value()) consider(std::nullopt, base.ExpectedBytes(version, sizes));
  if (best_share > kOutweighedShare && runs.size() < kMostUnmergedRuns) return std::nullopt;
  return best;
}

std::optional<Sweep> UnfinishedSweep(const Version& version, std::optional<Epoch> busy) {
  const Runs runs = RunsAfter(version, busy);
  const auto has_trimmed = [](const auto& run) { return run->totals().trimmed_tables > 0; };
  auto run = std::ranges::find_if(runs, has_trimmed);
  if (run == runs.end()) return std::nullopt;

  // The run that it was writing to is the first that still has the keys which these have lost.
  const Epoch newest = (*run)->id().epoch;
  const std::string_view front = RangeOf((*run)->tables()).smallest;
  for (++run; run != runs.end(); ++run) {
    if (RangeOf((*run)->tables()).smallest < front && !(*run)->tables().front()->is_trimmed())
      return Sweep{newest, (*run)->id().epoch};
  }
  return busy.has_value() ? std::nullopt : std::optional(Sweep{newest});
}

uint64_t BytesInSweep(const Version& version, const Sweep& sweep) {
  uint64_t bytes = 0;
  for (const auto& run : version.level0())
    bytes += sweep.Takes(run->id()) ? std::max<uint64_t>(run->totals().bytes, 1) : 0;
  return bytes;
}

CompactionPlan PlanSweepStep(const Version& version, const Sweep& sweep, const TargetSizes& sizes) {
  const RunId newest{0, sweep.newest};
  const RunId base{LevelBelow(0, version, sizes)};
  CompactionPlan move{.inputs = {}, .output = {base}, .action = CompactionAction::kMove};
  std::optional<KeyRange> all;
  for (const auto& run : version.level0()) {
    if (!sweep.Takes(run->id())) continue;
    const KeyRange range = RangeOf(run->tables());
    all = range.Joined(all.value_or(range));
    // Small flushes are merged even so, or keys written in order would leave thousands of tables.
    if (run->totals().bytes < sizes.table_bytes / 4) continue;
    for (const LiveTable* const& table : run->tables()) {
      if (CanMove(version, *table, run->id(), newest, base.level, sizes))
        move.inputs.push_back({run->id(), {&table, 1}});
    }
  }
  if (!move.inputs.empty()) return move;
  return PlanMergeStep(version, newest, all->smallest, KeyAfter(all->largest),
                       sweep.into.has_value() ? RunId{0, *sweep.into} : base, sizes,
                       sizes.sweep_step_tables);
}

}  // namespace siftdb::internal
