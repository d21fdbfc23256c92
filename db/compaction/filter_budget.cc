#include "db/compaction/filter_budget.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "db/compaction/filter_allotment.h"
#include "db/compaction/tier_picker.h"
#include "db/format/settings.h"
#include "db/version/run.h"
#include "db/version/sorted_run.h"

namespace siftdb::internal {
namespace {

RunLoad LoadOf(const SortedRun& run) {
  return {run.totals().keys, run.totals().filter_bytes,
          run.tables().front()->properties().filter_design};
}

// A Bloom filter is built in half the time of a fuse filter, but needs a third more bits. With few
// keys, or a small share of the family's, those bits take little from the other runs.
FilterSpec PlainSpec(const FilterOptions& filter, int level, uint64_t keys, uint64_t family_keys) {
  constexpr uint64_t kLeastKeys = 25'000;
  constexpr uint64_t kLeastShareInverse = 128;
  const bool is_large = keys >= std::max(kLeastKeys, family_keys / kLeastShareInverse);
  return FilterSpecFor(filter, filter.kind == FilterKind::kAuto && is_large ? kLastLevel : level);
}

struct RunToFilter {
  int level = 0;
  uint64_t keys = 0;
  size_t level0_runs = 0;  // once it is written
  uint64_t keys_per_flush = 0;
};

FilterSpec Allotted(const FilterOptions& filter, const RunToFilter& run,
                    std::span<const RunLoad> others) {
  // A free place in level 0 is filled only part of the time. This weight wasted the fewest reads
  // over simulated fills of 7 to 250 flushes.
  constexpr double kShareOfFreePlaces = 0.75;
  const size_t free_places =
      kLevel0CompactionRuns - std::min(kLevel0CompactionRuns, run.level0_runs + 1);
  uint64_t family_keys = run.keys;
  for (const RunLoad& other : others) family_keys += other.keys;
  const ComingFlushes coming{kShareOfFreePlaces * static_cast<double>(free_places),
                             run.keys_per_flush,
                             PlainSpec(filter, 0, run.keys_per_flush, family_keys).design};
  FilterSpec spec = PlainSpec(filter, run.level, run.keys, family_keys);
  spec.bits_per_key = FilterBitsForRun(spec.bits_per_key, run.keys, others, spec.design, coming);
  return spec;
}

// A table has about the bytes of a flush.
uint64_t KeysPerFlush(const Version& version) {
  return version.totals().keys / std::max<uint64_t>(version.totals().tables, 1);
}

// Changes `loads`, one for each run of the version and a spare, to what they will be after the
// sweep. Returns how many runs level 0 loses.
size_t Foresee(const FilterOptions& filter, const Sweep& sweep, const Version& version,
               std::vector<RunLoad>& loads) {
  const auto level0 = version.level0();
  size_t target = level0.size();
  size_t taken = 0;
  uint64_t keys = 0;
  for (size_t run = 0; run < level0.size(); ++run) {
    if (level0[run]->id().epoch == sweep.into) target = run;
    if (!sweep.Takes(level0[run]->id())) continue;
    keys += std::exchange(loads[run], {}).keys;
    ++taken;
  }
  keys += std::exchange(loads[target], {}).keys;
  const FilterSpec spec = Allotted(
      filter,
      {sweep.into.has_value() ? 0 : kLastLevel, keys, level0.size() - taken, KeysPerFlush(version)},
      loads);
  loads[target] = {keys, static_cast<uint64_t>(static_cast<double>(keys) * spec.bits_per_key / 8),
                   spec.design};
  return taken;
}

}  // namespace

FilterSpec FilterForFlush(const FilterOptions& filter, Memtables memtables, const Version& version,
                          const TargetSizes& sizes) {
  uint64_t keys = 0;
  uint64_t bytes = 0;
  bool overlaps = false;
  for (const auto& memtable : memtables) {
    if (memtable->key_count() == 0) continue;
    keys += memtable->key_count();
    bytes += memtable->used_bytes();
    for (const auto& run : version.runs())
      overlaps |= !Overlapping(run->tables(), memtable->range()).empty();
  }
  // A table that overlaps nothing is no small run. It will move, or merge if it is itself small.
  if (!overlaps) {
    return bytes >= sizes.table_bytes / 4 ? FilterForMovingTables(filter)
                                          : PlainSpec(filter, 0, keys, version.totals().keys);
  }

  // The flush will outlast the runs that are merging, and their merge frees bits.
  std::vector<RunLoad> others;
  for (const auto& run : version.runs()) others.push_back(LoadOf(*run));
  others.emplace_back();
  size_t level0_runs = version.level0().size() + 1;
  std::optional<Sweep> sweep = UnfinishedSweep(version, std::nullopt);
  if (!sweep.has_value()) sweep = DueSweep(version, std::nullopt, sizes);
  if (sweep.has_value()) level0_runs -= Foresee(filter, *sweep, version, others);
  return Allotted(filter, {0, keys, level0_runs, keys}, others);
}

FilterSpec FilterForMovingTables(const FilterOptions& filter) {
  return FilterSpecFor(filter, filter.kind == FilterKind::kAuto ? kLastLevel : 0);
}

FilterSpec FilterForCompaction(const FilterOptions& filter, const CompactionPlan& plan,
                               const Version& version) {
  const int level = plan.output.id.level;
  RunToFilter output{level, 0, level == 0 ? 1U : 0U, KeysPerFlush(version)};
  std::vector<RunLoad> others;
  const bool empties_level0 =
      level > 0 && !plan.inputs.empty() && plan.inputs.front().id.level == 0;
  for (const auto& run : version.runs()) {
    // What is flushed between the steps is among the flushes that are expected anyway.
    const bool is_input = std::ranges::count(plan.inputs, run->id(), &RunSlice::id) > 0;
    if (empties_level0 && run->id().level == 0 && !is_input) continue;
    RunLoad staying = LoadOf(*run);
    for (const RunSlice& input : plan.inputs) {
      if (input.id != run->id()) continue;
      // A step out of level 0 is one of several that take the whole run.
      const RunTotals going = input.id.level == 0 ? run->totals() : TotalsOf(input.tables);
      staying.keys -= going.keys;
      staying.filter_bytes -= going.filter_bytes;
    }
    if (run->id() == plan.output.id || plan.takes_all_runs) staying = {};
    // In a rebuild, the others' filters are about to be replaced too.
    if (plan.action == CompactionAction::kRefilter) {
      staying.filter_bytes = 0;
      staying.design =
          PlainSpec(filter, run->id().level, staying.keys, version.totals().keys).design;
    }
    output.keys += run->totals().keys - staying.keys;
    output.level0_runs += run->id().level == 0 && staying.keys > 0 ? 1 : 0;
    others.push_back(staying);
  }
  return Allotted(filter, output, others);
}

bool SuitsLevel(const TableProperties& table, const FilterSpec& wanted, double budget) {
  // Only `FilterKind::kAuto` wants a fuse filter, and not at the price of a copy.
  const bool has_design =
      table.filter_design == wanted.design || wanted.design == FilterDesign::kFuse;
  return (has_design || budget <= 0) &&
         table.filter_bits_per_key >= 0.95 * std::min(budget, wanted.bits_per_key) &&
         table.filter_bits_per_key <= 1.05 * std::max(budget, wanted.bits_per_key);
}

}  // namespace siftdb::internal
