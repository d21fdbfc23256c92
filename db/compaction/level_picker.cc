#include "db/compaction/level_picker.h"

#include <algorithm>
#include <limits>
#include <map>
#include <span>
#include <utility>

#include "db/compaction/tier_picker.h"
#include "db/version/sorted_run.h"
#include "util/kv/key.h"

namespace siftdb::internal {
namespace {

constexpr uint64_t kLevelRatio = 8;
// Up to about this size, the tiers of level 0 write less than a level would.
constexpr uint64_t kLeastTablesInLevel = 32;
// What ingests may leave in a level that is not in use.
constexpr uint64_t kMostTablesInUnusedLevel = 4;

using LevelTargets = std::array<uint64_t, kLevelCount>;

// 0 for a level that is not in use.
LevelTargets Targets(const Version& version, const TargetSizes& sizes) {
  LevelTargets targets = {};
  uint64_t bytes = version.TotalsOfLevel(kLastLevel).bytes;
  targets[kLastLevel] = std::numeric_limits<uint64_t>::max();
  for (int level = kLastLevel - 1; level > 0; --level) {
    bytes /= kLevelRatio;
    if (bytes / kLeastTablesInLevel < sizes.table_bytes) break;
    targets[level] = bytes;
  }
  return targets;
}

uint64_t UpperBytes(std::span<const RunSlice> upper, const KeySpan& keys) {
  uint64_t bytes = 0;
  for (const RunSlice& run : upper) bytes += BytesWithin(run.tables, keys);
  return bytes;
}

// Where the upper runs alone have `bytes` after `start`, or nothing if they never have.
std::optional<std::string> EndByUpperBytes(std::span<const RunSlice> upper, std::string_view start,
                                           uint64_t bytes) {
  for (uint64_t each = bytes / upper.size() + 1;; each *= 2) {
    std::optional<std::string> end;
    for (const RunSlice& run : upper) {
      std::optional<std::string> key = KeyBytesAfter(run.tables, start, each);
      if (key.has_value() && (!end.has_value() || *key < *end)) end = std::move(key);
    }
    if (!end.has_value() || each >= bytes || UpperBytes(upper, {start, end}) >= bytes * 3 / 4)
      return end;
  }
}

// A step ends with a table of `lower` if it can, so that the table is freed.
std::optional<std::string> EndOfStep(std::span<const RunSlice> upper, Run lower,
                                     std::string_view start, const TargetSizes& sizes) {
  uint64_t lower_bytes = 0;
  for (const LiveTable* table : lower) {
    std::string end = KeyAfter(table->range().largest);
    const uint64_t upper_bytes = UpperBytes(upper, {start, end});
    if (upper_bytes / 2 > sizes.table_bytes) break;
    lower_bytes += table->size_bytes();
    if (upper_bytes + lower_bytes >= sizes.table_bytes * 3 / 4) return end;
  }
  return EndByUpperBytes(upper, start, sizes.table_bytes);
}

// Whether nearly all bytes there are one upper run's, so that its tables may yet move unwritten.
bool IsMostlyOneRun(std::span<const RunSlice> upper, Run lower, const KeySpan& keys) {
  const uint64_t all = UpperBytes(upper, keys) + BytesWithin(lower, keys);
  return std::ranges::any_of(
      upper, [&](const RunSlice& run) { return BytesWithin(run.tables, keys) >= all - all / 8; });
}

}  // namespace

CompactionPlan PlanJoin(const Version& version, const RunSlice& table, const TargetSizes& sizes) {
  const Run rest = Within(version.TablesOf(table.id), {table.tables.front()->range().smallest, {}});
  uint64_t bytes = rest.front()->size_bytes();
  size_t count = 1;
  while (count < rest.size() && bytes < sizes.table_bytes &&
         (rest[count]->file_bytes() < sizes.small_bytes() ||
          bytes + rest[count]->size_bytes() < kJoinedScrapBytes))
    bytes += rest[count++]->size_bytes();
  return {.inputs = {{table.id, rest.first(count)}}, .output = {table.id}, .output_bytes = bytes};
}

int LevelBelow(int level, const Version& version, const TargetSizes& sizes) {
  const LevelTargets targets = Targets(version, sizes);
  do {
    ++level;
  } while (targets[level] == 0);
  return level;
}

std::array<double, kLastLevel> LevelScores(const Version& version, const TargetSizes& sizes) {
  std::array<double, kLastLevel> scores = {};
  const LevelTargets targets = Targets(version, sizes);
  for (int level = 1; level < kLastLevel; ++level) {
    const RunTotals totals = version.TotalsOfLevel(level);
    const uint64_t target = std::max(targets[level] / kMostTablesInUnusedLevel, sizes.table_bytes);
    scores[level] =
        static_cast<double>(totals.bytes) / kMostTablesInUnusedLevel / static_cast<double>(target);
    // A table that has lost its front holds on to the space until the rest has gone too.
    if (totals.trimmed_tables > 0) scores[level] = std::max(scores[level], 1.0);
  }
  return scores;
}

uint64_t CompactionDebtBytes(const Version& version, const TargetSizes& sizes) {
  const std::array<double, kLastLevel> scores = LevelScores(version, sizes);
  const LevelTargets targets = Targets(version, sizes);
  std::optional<Sweep> sweep = DueSweep(version, std::nullopt, sizes);
  if (!sweep.has_value()) sweep = UnfinishedSweep(version, std::nullopt);
  uint64_t debt = sweep.has_value() ? BytesInSweep(version, *sweep) : 0;
  for (int level = 1; level < kLastLevel; ++level) {
    const uint64_t bytes = version.TotalsOfLevel(level).bytes;
    if (scores[level] >= 1) debt += bytes - std::min(bytes, targets[level]);
  }
  return debt;
}

std::vector<RunSlice> PushDownCandidates(const Version& version, int level, size_t turn,
                                         const TargetSizes& sizes) {
  constexpr size_t kWindow = 32;
  const SortedRun& run = *version.Find({level});
  const Run below = version.TablesOf({LevelBelow(level, version, sizes)});
  const size_t count = run.tables().size();
  const bool has_trimmed = run.totals().trimmed_tables > 0;
  std::multimap<double, RunSlice> by_cost;
  for (size_t i = 0; i < count && by_cost.size() < kWindow; ++i) {
    const Run one = run.tables().subspan((turn * kWindow + i) % count, 1);
    if (has_trimmed && !one.front()->is_trimmed()) continue;
    const uint64_t dragged = TotalsOf(Overlapping(below, one.front()->range())).bytes;
    by_cost.emplace(static_cast<double>(dragged) / static_cast<double>(one.front()->file_bytes()),
                    RunSlice{run.id(), one});
  }
  std::vector<RunSlice> tables;
  for (const auto& [cost, table] : by_cost) tables.push_back(table);
  return tables;
}

CompactionPlan PlanPushDown(const Version& version, const RunSlice& table,
                            const TargetSizes& sizes) {
  const int level = LevelBelow(table.id.level, version, sizes);
  if (CanMove(version, *table.tables.front(), table.id, table.id, level, sizes))
    return {{table}, {{level}}, CompactionAction::kMove};
  const KeyRange range = RangeOf(table.tables);
  return PlanMergeStep(version, table.id, range.smallest, KeyAfter(range.largest), {level}, sizes);
}

Run WithSmallNeighbours(Run run, const KeySpan& keys, const TargetSizes& sizes) {
  const Run reached = Within(run, keys);
  auto first = reached.begin();
  auto last = reached.end();
  const auto is_small = [&](const LiveTable* table) {
    return table->file_bytes() < sizes.small_bytes();
  };
  if (first != run.begin() && (first == last || (*first)->range().smallest > keys.begin) &&
      is_small(first[-1]))
    --first;
  if (last != run.end() && (first == last || KeyAfter(last[-1]->range().largest) < keys.end) &&
      is_small(*last))
    ++last;
  return {first, last};
}

CompactionPlan PlanMergeStep(const Version& version, RunId newest, std::string_view start,
                             const std::optional<std::string>& limit, RunId target,
                             const TargetSizes& sizes, size_t threads) {
  // A table takes its earlier keys along, and nothing older may be left above them. So the step
  // widens to the left on the way down.
  std::vector<RunSlice> upper;
  for (const auto& run : version.runs()) {
    if (run->id() < newest || run->id() >= target) continue;
    const Run tables = Within(run->tables(), {start, upper.empty() ? limit : std::nullopt});
    if (tables.empty()) continue;
    upper.push_back({run->id(), tables});
    start = std::min(start, tables.front()->range().smallest);
  }

  const Run lower = WithSmallNeighbours(version.TablesOf(target), {start, limit}, sizes);
  CompactionPlan plan{.inputs = {}, .output = {target}};
  std::optional<std::string> furthest = limit;
  if (limit.has_value() && !lower.empty())
    furthest = std::max(*limit, KeyAfter(RangeOf(lower).largest));
  const auto end_after = [&](std::string_view key) {
    std::optional<std::string> end = EndOfStep(upper, Within(lower, {key, {}}), key, sizes);
    if (!end.has_value() || (furthest.has_value() && *furthest < *end)) return furthest;
    // A last few keys are not worth a step, and a table, of their own.
    const KeySpan rest{*end, furthest};
    return UpperBytes(upper, rest) + BytesWithin(lower, rest) < sizes.small_bytes() ? furthest
                                                                                    : end;
  };
  plan.end = end_after(start);
  while (plan.splits.size() + 1 < threads && plan.end.has_value() && plan.end != furthest) {
    std::optional<std::string> next = end_after(*plan.end);
    if (IsMostlyOneRun(upper, lower, {*plan.end, next})) break;
    plan.splits.push_back(*std::exchange(plan.end, std::move(next)));
  }
  plan.output.tables = Within(lower, {"", plan.end});
  for (const RunSlice& run : upper) {
    const Run taken = Within(run.tables, {"", plan.end});
    if (!taken.empty()) plan.inputs.push_back({run.id, taken});
  }
  plan.output_bytes =
      UpperBytes(plan.inputs, {"", plan.end}) + BytesWithin(plan.output.tables, {"", plan.end});
  return plan;
}

bool CanMove(const Version& version, const LiveTable& table, RunId run, RunId newest, int level,
             const TargetSizes& sizes) {
  return !table.is_trimmed() && table.file_bytes() >= sizes.small_bytes() &&
         std::ranges::none_of(version.runs(), [&](const auto& other) {
           return other->id() >= newest && other->id() != run && other->id().level <= level &&
                  !Overlapping(other->tables(), table.range()).empty();
         });
}

}  // namespace siftdb::internal
