#include "db/compaction/picker.h"

#include <algorithm>
#include <limits>

namespace siftdb::internal {
namespace {

constexpr uint64_t kLevelRatio = 8;

using LevelTargets = std::array<uint64_t, kLevelCount>;

// 0 for a level that should be empty.
LevelTargets Targets(const Levels& levels, const TreeSizes& sizes) {
  LevelTargets targets = {};
  uint64_t bytes = TotalBytes(levels[kLastLevel]);
  targets[kLastLevel] = std::numeric_limits<uint64_t>::max();
  for (int level = kLastLevel - 1; level > 0; --level) {
    bytes /= kLevelRatio;
    if (bytes < kLevel0CompactionCount * sizes.table_bytes) break;
    targets[level] = bytes;
  }
  return targets;
}

// The first level under `level` that is in use, or meant to be.
int LevelBelow(int level, const Levels& levels, const LevelTargets& targets) {
  do {
    ++level;
  } while (levels[level].empty() && targets[level] == 0);
  return level;
}

// The newest tables of level 0 that, together, are still small. Frequent flushes and short-lived
// processes leave many. They are merged with each other, as it would be absurd to rewrite a whole
// level for their sake.
Run Crumbs(const Levels& levels, const TreeSizes& sizes) {
  const uint64_t limit = std::min(sizes.table_bytes / 8, kQuickMergeBytes);
  size_t count = 0;
  for (uint64_t bytes = 0; count < levels[0].size(); ++count) {
    bytes += levels[0][count]->size_bytes();
    if (bytes > limit) break;
  }
  return Run(levels[0]).first(count);
}

// How far over its target a level is. It is due from 1 on.
double Urgency(int level, const Levels& levels, const LevelTargets& targets,
               const TreeSizes& sizes) {
  if (level == 0) {
    const size_t crumbs = Crumbs(levels, sizes).size();
    return static_cast<double>(levels[0].size() - crumbs + std::min<size_t>(crumbs, 1)) /
           kLevel0CompactionCount;
  }
  if (levels[level].empty()) return 0;
  if (targets[level] == 0) return std::numeric_limits<double>::infinity();
  return static_cast<double>(TotalBytes(levels[level])) / static_cast<double>(targets[level]);
}

// The table that drags the fewest bytes of `below` along, for its own size.
Run CheapestToPushDown(Run run, Run below) {
  const auto cost = [&](const TableRef& table) {
    return static_cast<double>(TotalBytes(Overlapping(below, table->range()))) /
           static_cast<double>(table->size_bytes());
  };
  return {std::ranges::min_element(run, {}, cost), 1};
}

void AddEachAsRun(CompactionPlan& plan, std::span<const TableRef> tables) {
  for (const TableRef& table : tables) plan.runs.push_back({table});
}

bool CanMoveDown(std::span<const TableRef> tables, Run below, const TreeSizes& sizes) {
  // Small tables are merged even so, or keys written in order would leave thousands of them.
  std::vector<TableRef> sorted(tables.begin(), tables.end());
  SortByKey(sorted);
  return IsRun(sorted) && TotalBytes(tables) >= tables.size() * sizes.table_bytes / 4 &&
         std::ranges::all_of(tables, [&](const TableRef& table) {
           return Overlapping(below, table->range()).empty();
         });
}

}  // namespace

std::vector<TableRef> CompactionPlan::tables() const {
  std::vector<TableRef> all;
  for (const std::vector<TableRef>& run : runs) all.insert(all.end(), run.begin(), run.end());
  return all;
}

std::optional<CompactionPlan> PickCompaction(const Version& version, const TreeSizes& sizes) {
  const Levels& levels = version.levels();
  if (const Run crumbs = Crumbs(levels, sizes); crumbs.size() >= kLevel0CompactionCount) {
    CompactionPlan plan;
    AddEachAsRun(plan, crumbs);
    return plan;
  }

  const LevelTargets targets = Targets(levels, sizes);
  std::array<double, kLastLevel> urgency = {};
  for (int level = 0; level < kLastLevel; ++level)
    urgency[level] = Urgency(level, levels, targets, sizes);
  const auto level = static_cast<int>(std::ranges::max_element(urgency) - urgency.begin());
  if (urgency[level] < 1) return std::nullopt;

  const int output_level = LevelBelow(level, levels, targets);
  const Run below = levels[output_level];
  const Run tables = level == 0 ? Run(levels[0]) : CheapestToPushDown(levels[level], below);
  if (!CanMoveDown(tables, below, sizes)) return PlanMergeDown(version, level, tables, sizes);
  CompactionPlan plan{.runs = {}, .output_level = output_level, .action = CompactionAction::kMove};
  AddEachAsRun(plan, tables);
  return plan;
}

CompactionPlan PlanMergeDown(const Version& version, int level, std::span<const TableRef> tables,
                             const TreeSizes& sizes) {
  const Levels& levels = version.levels();
  CompactionPlan plan{.runs = {},
                      .output_level = LevelBelow(level, levels, Targets(levels, sizes))};
  AddEachAsRun(plan, tables);
  const Run overlap = Overlapping(levels[plan.output_level], TotalRange(tables));
  plan.runs.emplace_back(overlap.begin(), overlap.end());
  return plan;
}

std::optional<CompactionPlan> PlanRangeCompaction(const Version& version, const KeySpan& keys) {
  if (keys.end.has_value() && *keys.end <= keys.begin) return std::nullopt;
  // A table takes all of its keys along, so the range widens on the way down: nothing older may be
  // left above them.
  CompactionPlan plan{.runs = {}, .output_level = kLastLevel};
  std::string_view lower = keys.begin;
  std::optional<std::string> end(keys.end);
  for (const Run run : version.runs()) {
    const Run taken = Within(run, {lower, end});
    if (taken.empty()) continue;
    plan.runs.emplace_back(taken.begin(), taken.end());
    const KeyRange range = TotalRange(taken);
    lower = std::min(lower, range.smallest);
    if (end.has_value()) end = std::max(*end, KeyAfter(range.largest));
  }
  if (plan.runs.empty()) return std::nullopt;
  return plan;
}

std::optional<CompactionPlan> PlanRefilter(const Version& version, FileNumber first_new) {
  for (int level = 0; level < kLevelCount; ++level) {
    for (const TableRef& table : version.levels()[level]) {
      if (table->number() < first_new)
        return CompactionPlan{{{table}}, level, CompactionAction::kRefilter};
    }
  }
  return std::nullopt;
}

uint64_t CompactionDebtBytes(const Version& version, const TreeSizes& sizes) {
  const Levels& levels = version.levels();
  const LevelTargets targets = Targets(levels, sizes);
  uint64_t debt = 0;
  for (int level = 0; level < kLastLevel; ++level) {
    if (Urgency(level, levels, targets, sizes) >= 1)
      debt += TotalBytes(levels[level]) - targets[level];
  }
  return debt;
}

}  // namespace siftdb::internal
