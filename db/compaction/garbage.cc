#include "db/compaction/garbage.h"

#include <algorithm>
#include <string_view>
#include <vector>

namespace siftdb::internal {
namespace {

constexpr double kShareWorthSweeping = 0.25;
// Each change to them rewrites them all, so past this many even those that hide little are applied.
constexpr size_t kMaxRangeDeletions = size_t{1} << 16;

bool MayHaveOlder(const TableProperties& table, Sequence deletion) {
  return deletion > table.swept_sequence && deletion > table.smallest_sequence;
}

// What range deletions have yet to take from a table.
struct Cover {
  double share = 0;
  size_t stretches = 0;
  bool whole = true;

  bool worth_sweeping() const { return whole || share >= kShareWorthSweeping; }
};

Cover CoverOf(const LiveTable& table, const RangeDeletions& deletions, Sequence limit) {
  Cover cover;
  for (std::optional<std::string_view> key = table.range().smallest;
       key.has_value() && *key <= table.range().largest;) {
    const Coverage coverage = deletions.Around(*key, limit);
    cover.whole &= coverage.sequence > table.properties().largest_sequence;
    if (MayHaveOlder(table.properties(), coverage.sequence)) {
      cover.share += ShareWithin(table, coverage);
      ++cover.stretches;
    }
    key = coverage.end;
  }
  return cover;
}

// What snapshots made an earlier job keep, now that they are gone.
bool HasReleasedEntries(const TableProperties& table, int level, Moment horizon) {
  if (horizon.sequence < table.largest_sequence) return false;
  const uint64_t older_entries =
      table.swept_sequence < table.largest_sequence ? table.entry_count - table.key_count : 0;
  const uint64_t idle_deletions = level == kLastLevel ? table.deletion_count : 0;
  return (older_entries + idle_deletions) * kKeysPerDeletion >= table.entry_count;
}

CompactionPlan RewriteInPlace(const TableRef& table, int level) {
  return {.runs = {{table}}, .output_level = level};
}

bool DeletesMuch(std::span<const TableRef> tables, int level, const Levels& levels) {
  uint64_t deletions = 0;
  for (const TableRef& table : tables) deletions += table->properties().deletion_count;
  if (deletions == 0) return false;
  uint64_t keys = TotalKeys(tables);
  for (int below = level + 1; below < kLevelCount; ++below)
    keys += TotalKeys(Overlapping(levels[below], TotalRange(tables)));
  return deletions * (kKeysPerDeletion + 1) >= keys;
}

std::optional<CompactionPlan> PickDeletions(const Version& version, const TreeSizes& sizes) {
  const Levels& levels = version.levels();
  if (DeletesMuch(levels[0], 0, levels)) return PlanMergeDown(version, 0, levels[0], sizes);
  for (int level = 1; level < kLastLevel; ++level) {
    for (const TableRef& table : levels[level]) {
      if (DeletesMuch({&table, 1}, level, levels))
        return PlanMergeDown(version, level, {&table, 1}, sizes);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<CompactionPlan> PickGarbage(const Version& version, const TreeSizes& sizes,
                                          Moment horizon) {
  const RangeDeletions& deletions = version.range_deletions();
  CompactionPlan drop{.runs = {}, .action = CompactionAction::kDrop};
  std::optional<CompactionPlan> sweep;
  std::optional<CompactionPlan> most_ranges;
  size_t most_stretches = 0;
  for (int level = 0; level < kLevelCount; ++level) {
    for (const TableRef& table : version.levels()[level]) {
      const Cover cover = CoverOf(*table, deletions, horizon.sequence);
      if (cover.whole) drop.runs.push_back({table});
      if (cover.worth_sweeping() || table->properties().stale_at <= horizon.time ||
          HasReleasedEntries(table->properties(), level, horizon)) {
        sweep = RewriteInPlace(table, level);
      }
      if (cover.stretches > most_stretches) {
        most_stretches = cover.stretches;
        most_ranges = RewriteInPlace(table, level);
      }
    }
  }
  if (!drop.runs.empty()) return drop;
  if (sweep.has_value()) return sweep;
  if (deletions.count() > kMaxRangeDeletions && most_ranges.has_value()) return most_ranges;
  return PickDeletions(version, sizes);
}

WallTime NextStaleTime(const Version& version) {
  WallTime next = kNever;
  for (const TableRef& table : version.tables())
    next = std::min(next, table->properties().stale_at);
  return next;
}

bool CoversMuch(const RangeDeletions& deletions, const Version& version) {
  return std::ranges::any_of(version.tables(), [&](const TableRef& table) {
    return CoverOf(*table, deletions, kMaxSequence).worth_sweeping();
  });
}

bool MayHideAnything(const RangeDeletion& deletion, std::span<const Run> runs) {
  return std::ranges::any_of(runs, [&](Run run) {
    return std::ranges::any_of(Within(run, {deletion.begin, deletion.end}),
                               [&](const TableRef& table) {
                                 return MayHaveOlder(table->properties(), deletion.sequence);
                               });
  });
}

}  // namespace siftdb::internal
