#include "db/compaction/filter_budget.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <utility>
#include <vector>

#include "db/compaction/tier_picker.h"
#include "db/format/settings.h"
#include "db/version/run.h"
#include "siftdb/limits.h"

namespace siftdb::internal {
namespace {

RunLoad LoadOf(const RunTotals& totals) { return {totals.keys, totals.filter_bytes}; }

FilterSpec Allotted(FilterSpec spec, uint64_t keys, std::span<const RunLoad> others) {
  spec.bits_per_key = FilterBitsForRun(spec.bits_per_key, keys, others, spec.design);
  return spec;
}

}  // namespace

double FilterBitsForRun(double budget, uint64_t keys, std::span<const RunLoad> others,
                        FilterDesign design) {
  if (budget <= 0 || keys == 0) return budget;
  const auto own_keys = static_cast<double>(keys);
  double all_keys = own_keys;
  double weighted_logs = own_keys * std::log(own_keys);
  double bits_spent = 0;
  for (const RunLoad& other : others) {
    if (other.keys == 0) continue;
    const auto other_keys = static_cast<double>(other.keys);
    all_keys += other_keys;
    weighted_logs += other_keys * std::log(other_keys);
    bits_spent += 8 * static_cast<double>(other.filter_bytes);
  }
  const double gain_per_bit =
      std::numbers::ln2 * (design == FilterDesign::kBloom ? std::numbers::ln2 : 1);
  const double best = budget + (weighted_logs / all_keys - std::log(own_keys)) / gain_per_bit;
  const double affordable = (1.09 * budget * all_keys - bits_spent) / own_keys;
  return std::clamp(best, budget / 2,
                    std::clamp(affordable, budget, std::min(3 * budget, kMaxFilterBitsPerKey)));
}

FilterSpec FilterForFlush(const FilterOptions& filter, Memtables memtables,
                          const Version& version) {
  const FilterSpec spec = FilterSpecFor(filter, 0);
  uint64_t keys = 0;
  bool overlaps = false;
  for (const auto& memtable : memtables) {
    if (memtable->key_count() == 0) continue;
    keys += memtable->key_count();
    for (const auto& run : version.runs())
      overlaps |= !Overlapping(run->tables(), memtable->range()).empty();
  }
  // A table that overlaps nothing will move to the last level as it is, so it is no small run.
  if (!overlaps) return spec;

  // The tables of level 0 that are due to be compacted will be part of the run below before long.
  std::vector<RunLoad> others;
  for (const auto& run : version.runs()) others.push_back(LoadOf(run->totals()));
  const size_t level0_count = version.level0().size();
  others.resize(std::max(others.size(), level0_count + 1));
  for (size_t run = level0_count % kLevel0CompactionRuns; run < level0_count; ++run) {
    const uint64_t going = std::exchange(others[run], {}).keys;
    others[level0_count].keys += going;
    others[level0_count].filter_bytes +=
        std::llround(static_cast<double>(going) * spec.bits_per_key / 8);
  }
  return Allotted(spec, keys, others);
}

FilterSpec FilterForCompaction(const FilterOptions& filter, const CompactionPlan& plan,
                               const Version& version) {
  uint64_t keys = 0;
  std::vector<RunLoad> others;
  const bool empties_level0 = !plan.inputs.empty() && plan.inputs.front().id.level == 0;
  for (const auto& run : version.runs()) {
    // What is flushed between the steps is about to follow, so it is no reason to give fewer bits.
    const bool is_input = std::ranges::count(plan.inputs, run->id(), &RunSlice::id) > 0;
    if (empties_level0 && plan.output.id.level > 0 && run->id().level == 0 && !is_input) continue;
    RunLoad staying = LoadOf(run->totals());
    for (const RunSlice& input : plan.inputs) {
      if (input.id != run->id()) continue;
      // A step out of level 0 is one of several that take the whole run.
      const bool takes_all = input.id.level == 0;
      const RunLoad going = takes_all ? staying : LoadOf(TotalsOf(input.tables));
      staying = {staying.keys - going.keys, staying.filter_bytes - going.filter_bytes};
    }
    if (run->id() == plan.output.id) staying = {};
    if (plan.takes_all_runs) staying = {};
    // In a rebuild, the others' filters are about to be replaced too.
    if (plan.action == CompactionAction::kRefilter) staying.filter_bytes = 0;
    keys += run->totals().keys - staying.keys;
    others.push_back(staying);
  }
  return Allotted(FilterSpecFor(filter, plan.output.id.level), keys, others);
}

bool SuitsLevel(const TableProperties& table, const FilterSpec& wanted, double budget) {
  return (table.filter_design == wanted.design || budget <= 0) &&
         table.filter_bits_per_key >= 0.95 * std::min(budget, wanted.bits_per_key) &&
         table.filter_bits_per_key <= 1.05 * std::max(budget, wanted.bits_per_key);
}

}  // namespace siftdb::internal
