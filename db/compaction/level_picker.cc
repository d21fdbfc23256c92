#include "db/compaction/level_picker.h"

#include <algorithm>
#include <limits>
#include <map>
#include <span>
#include <utility>

#include "db/version/sorted_run.h"
#include "util/kv/key.h"

namespace siftdb::internal {
namespace {

constexpr uint64_t kLevelRatio = 8;

using LevelTargets = std::array<uint64_t, kLevelCount>;

// 0 for a level that is not in use.
LevelTargets Targets(const Version& version, const TargetSizes& sizes) {
  LevelTargets targets = {};
  uint64_t bytes = version.TotalsOfLevel(kLastLevel).bytes;
  targets[kLastLevel] = std::numeric_limits<uint64_t>::max();
  for (int level = kLastLevel - 1; level > 0; --level) {
    bytes /= kLevelRatio;
    if (bytes / kLevel0CompactionRuns < sizes.table_bytes) break;
    targets[level] = bytes;
  }
  return targets;
}

// The first level under `level` that is in use.
int LevelBelow(int level, const Version& version, const TargetSizes& sizes) {
  const LevelTargets targets = Targets(version, sizes);
  do {
    ++level;
  } while (targets[level] == 0);
  return level;
}

uint64_t TinyRunBytes(const TargetSizes& sizes) {
  return std::min(sizes.table_bytes / 8, kQuickMergeBytes);
}

// How many of the newest runs of level 0 are, together, still tiny.
size_t CountTinyRuns(const Version& version, const TargetSizes& sizes) {
  size_t count = 0;
  for (uint64_t bytes = 0; count < version.level0().size(); ++count) {
    bytes += version.level0()[count]->totals().bytes;
    if (bytes > TinyRunBytes(sizes)) break;
  }
  return count;
}

// How many of `tiny` tiny runs to merge now, if any. One that is far larger than the newer ones
// waits for them to grow, or each small flush would be written again a hundred times.
size_t CountTinyRunsToMerge(const Version& version, size_t tiny) {
  constexpr uint64_t kTierRatio = 4;
  constexpr uint64_t kTriflingBytes = uint64_t{32} << 10;
  const auto runs = version.level0();
  const size_t forced = runs.size() + 1 >= 2 * kLevel0CompactionRuns ? kLevel0CompactionRuns : 1;
  size_t count = 0;
  for (uint64_t bytes = 0; count < tiny; ++count) {
    const uint64_t next = runs[count]->totals().bytes;
    if (count >= forced && next > std::max(bytes * kTierRatio, kTriflingBytes)) break;
    bytes += next;
  }
  return count >= kLevel0CompactionRuns ? count : 0;
}

// Whether sweeping level 0 now would rewrite far more of the base level than it brings.
bool IsTooSmallToSweep(const Version& version, const TargetSizes& sizes) {
  const uint64_t bytes = version.TotalsOfLevel(0).bytes;
  if (bytes == 0 || bytes / 2 >= sizes.table_bytes) return false;
  KeyRange all = RangeOf(version.level0().front()->tables());
  for (const auto& run : version.level0()) all = all.Joined(RangeOf(run->tables()));
  const Run base = Overlapping(version.TablesOf({LevelBelow(0, version, sizes)}), all);
  return TotalsOf(base).bytes / kLevelRatio > bytes;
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

// Merges a table with the small ones that follow it, up to about one table's bytes.
CompactionPlan PlanJoin(const Version& version, const RunSlice& table, const TargetSizes& sizes) {
  const Run rest = Within(version.TablesOf(table.id), {table.tables.front()->range().smallest, {}});
  uint64_t bytes = rest.front()->size_bytes();
  size_t count = 1;
  while (count < rest.size() && bytes < sizes.table_bytes &&
         rest[count]->file_bytes() < sizes.small_bytes())
    bytes += rest[count++]->size_bytes();
  return {.inputs = {{table.id, rest.first(count)}}, .output = {table.id}, .output_bytes = bytes};
}

}  // namespace

std::array<double, kLastLevel> LevelScores(const Version& version, const TargetSizes& sizes) {
  std::array<double, kLastLevel> scores = {};
  const size_t tiny = CountTinyRuns(version, sizes);
  const size_t runs = version.level0().size() - tiny + std::min<size_t>(tiny, 1);
  const bool waits = runs >= kLevel0CompactionRuns && runs < 2 * kLevel0CompactionRuns &&
                     IsTooSmallToSweep(version, sizes);
  scores[0] = waits ? 0 : static_cast<double>(runs) / kLevel0CompactionRuns;

  const LevelTargets targets = Targets(version, sizes);
  for (int level = 1; level < kLastLevel; ++level) {
    const RunTotals totals = version.TotalsOfLevel(level);
    const uint64_t target = std::max(targets[level] / kLevel0CompactionRuns, sizes.table_bytes);
    scores[level] =
        static_cast<double>(totals.bytes) / kLevel0CompactionRuns / static_cast<double>(target);
    // A table that has lost its front holds on to the space until the rest has gone too.
    if (totals.trimmed_tables > 0) scores[level] = std::max(scores[level], 1.0);
  }
  return scores;
}

uint64_t CompactionDebtBytes(const Version& version, const TargetSizes& sizes) {
  const std::array<double, kLastLevel> scores = LevelScores(version, sizes);
  const LevelTargets targets = Targets(version, sizes);
  uint64_t debt = 0;
  for (int level = 0; level < kLastLevel; ++level) {
    const uint64_t bytes = version.TotalsOfLevel(level).bytes;
    if (scores[level] >= 1) debt += bytes - std::min(bytes, targets[level]);
  }
  return debt;
}

std::optional<CompactionPlan> PlanIntraLevel0(const Version& version, Epoch epoch,
                                              const TargetSizes& sizes) {
  auto runs = version.level0();
  while (!runs.empty() && runs.back()->id().epoch <= epoch) runs = runs.first(runs.size() - 1);
  if (runs.size() < kLevel0CompactionRuns) return std::nullopt;

  size_t count = std::min(CountTinyRuns(version, sizes), runs.size());
  if (count >= kLevel0CompactionRuns) {
    count = CountTinyRunsToMerge(version, count);
    if (count == 0) return std::nullopt;
  } else {
    if (!IsTooSmallToSweep(version, sizes)) return std::nullopt;
    // A run joins only if it is not much larger than those before it, which bounds how often each
    // byte is rewritten.
    count = 1;
    for (uint64_t bytes = std::max(runs[0]->totals().bytes, TinyRunBytes(sizes) / 2);
         count < runs.size() && runs[count]->totals().bytes <= bytes * 5 / 4; ++count)
      bytes += runs[count]->totals().bytes;
    if (count < 3) return std::nullopt;
  }
  CompactionPlan plan{.inputs = {}, .output = {runs[count - 1]->id()}};
  for (const auto& run : runs.first(count)) {
    plan.inputs.push_back(run->slice());
    plan.output_bytes += run->totals().bytes;
  }
  return plan;
}

std::optional<CompactionPlan> PlanSweepStep(const Version& version, Epoch epoch,
                                            const TargetSizes& sizes) {
  const RunId newest{0, epoch};
  const int base = LevelBelow(0, version, sizes);
  CompactionPlan move{.inputs = {}, .output = {{base}}, .action = CompactionAction::kMove};
  std::optional<KeyRange> all;
  for (const auto& run : version.level0()) {
    if (run->id() < newest) continue;
    const KeyRange range = RangeOf(run->tables());
    all = range.Joined(all.value_or(range));
    // Small flushes are merged even so, or keys written in order would leave thousands of tables.
    if (run->totals().bytes < sizes.table_bytes / 4) continue;
    for (const LiveTable* const& table : run->tables()) {
      if (CanMove(version, *table, run->id(), newest, base, sizes))
        move.inputs.push_back({run->id(), {&table, 1}});
    }
  }
  if (!all.has_value()) return std::nullopt;
  if (!move.inputs.empty()) return move;
  return PlanMergeStep(version, newest, all->smallest, KeyAfter(all->largest), base, sizes);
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
  if (table.id.level == kLastLevel) return PlanJoin(version, table, sizes);
  const int level = LevelBelow(table.id.level, version, sizes);
  if (CanMove(version, *table.tables.front(), table.id, table.id, level, sizes))
    return {{table}, {{level}}, CompactionAction::kMove};
  const KeyRange range = RangeOf(table.tables);
  return PlanMergeStep(version, table.id, range.smallest, KeyAfter(range.largest), level, sizes);
}

CompactionPlan PlanMergeStep(const Version& version, RunId newest, std::string_view start,
                             const std::optional<std::string>& limit, int level,
                             const TargetSizes& sizes) {
  // A table takes its earlier keys along, and nothing older may be left above them. So the step
  // widens to the left on the way down.
  std::vector<RunSlice> upper;
  for (const auto& run : version.runs()) {
    if (run->id() < newest || run->id().level >= level) continue;
    const Run tables = Within(run->tables(), {start, upper.empty() ? limit : std::nullopt});
    if (tables.empty()) continue;
    upper.push_back({run->id(), tables});
    start = std::min(start, tables.front()->range().smallest);
  }

  // Small neighbours of a gap are taken in, or every step into it would leave one more.
  const Run whole = version.TablesOf({level});
  const Run reached = Within(whole, {start, limit});
  auto first = reached.begin();
  auto last = reached.end();
  const auto is_small = [&](const LiveTable* table) {
    return table->file_bytes() < sizes.small_bytes();
  };
  if (first != whole.begin() && (first == last || (*first)->range().smallest > start) &&
      is_small(first[-1]))
    --first;
  if (last != whole.end() && (first == last || KeyAfter(last[-1]->range().largest) < limit) &&
      is_small(*last))
    ++last;
  Run lower(first, last);

  CompactionPlan plan{.inputs = {}, .output = {{level}}};
  plan.end = EndOfStep(upper, lower.subspan(first < reached.begin() ? 1 : 0), start, sizes);
  if (limit.has_value()) {
    std::string furthest =
        lower.empty() ? *limit : std::max(*limit, KeyAfter(RangeOf(lower).largest));
    if (!plan.end.has_value() || furthest < *plan.end) plan.end = std::move(furthest);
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
