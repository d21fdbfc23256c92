#include "db/tree/version.h"

#include <algorithm>
#include <cassert>
#include <set>

namespace siftdb::internal {
namespace {

std::vector<Run> RunsOf(const Levels& levels) {
  std::vector<Run> runs;
  for (const TableRef& table : levels[0]) runs.emplace_back(&table, 1);
  for (int level = 1; level < kLevelCount; ++level) {
    assert(IsRun(levels[level]));
    if (!levels[level].empty()) runs.emplace_back(levels[level]);
  }
  return runs;
}

uint64_t Sum(std::span<const TableRef> tables, uint64_t (LiveTable::*amount)() const) {
  uint64_t total = 0;
  for (const TableRef& table : tables) total += (*table.*amount)();
  return total;
}

}  // namespace

Version::Version(Levels levels)
    : levels_(std::move(levels)), runs_(RunsOf(levels_)), locator_(runs_) {}

std::shared_ptr<const Version> Version::With(const VersionEdit& edit) const {
  const std::set<TableRef> removed(edit.removed.begin(), edit.removed.end());
  const auto is_removed = [&](const TableRef& table) { return removed.contains(table); };
  const auto first_removed = std::ranges::find_if(levels_[0], is_removed);
  const auto place =
      edit.level == 0 && first_removed != levels_[0].end() ? first_removed - levels_[0].begin() : 0;

  Levels next = levels_;
  for (std::vector<TableRef>& level : next) std::erase_if(level, is_removed);
  std::vector<TableRef>& target = next[edit.level];
  target.insert(target.begin() + place, edit.added.begin(), edit.added.end());
  if (edit.level > 0) SortByKey(target);
  return std::make_shared<Version>(std::move(next));
}

bool Version::MayContain(std::string_view key) const {
  const KeyHash hash = HashKey(key);
  return std::ranges::any_of(locator_.Candidates(key), [&](const Candidate& candidate) {
    return candidate.filter == nullptr || candidate.filter->MayContain(hash);
  });
}

std::vector<ListedTable> Version::Listing() const {
  std::vector<ListedTable> listing;
  for (int level = 0; level < kLevelCount; ++level) {
    for (const TableRef& table : levels_[level]) {
      listing.push_back({static_cast<uint8_t>(level), table->number(), table->size_bytes(),
                         table->table().file().footer().id});
    }
  }
  return listing;
}

Run Overlapping(Run run, const KeyRange& range) {
  return Within(run, range.smallest, KeyAfter(range.largest));
}

Run Within(Run run, std::string_view lower, std::optional<std::string_view> upper) {
  const auto first = std::partition_point(run.begin(), run.end(), [&](const TableRef& table) {
    return CompareKeys(table->range().largest, lower) < 0;
  });
  if (!upper.has_value()) return {first, run.end()};
  return {first, std::partition_point(first, run.end(), [&](const TableRef& table) {
            return CompareKeys(table->range().smallest, *upper) < 0;
          })};
}

uint64_t TotalBytes(std::span<const TableRef> tables) {
  return Sum(tables, &LiveTable::size_bytes);
}
uint64_t TotalKeys(std::span<const TableRef> tables) { return Sum(tables, &LiveTable::key_count); }
uint64_t TotalFilterBytes(std::span<const TableRef> tables) {
  return Sum(tables, &LiveTable::filter_bytes);
}

KeyRange TotalRange(std::span<const TableRef> tables) {
  KeyRange total = tables.front()->range();
  for (const TableRef& table : tables) {
    total = {std::min(total.smallest, table->range().smallest),
             std::max(total.largest, table->range().largest)};
  }
  return total;
}

void SortByKey(std::vector<TableRef>& tables) {
  std::ranges::sort(tables, {}, [](const TableRef& table) { return table->range().smallest; });
}

bool IsRun(std::span<const TableRef> tables) {
  return std::adjacent_find(tables.begin(), tables.end(), [](const TableRef& a, const TableRef& b) {
           return a->range().largest >= b->range().smallest;
         }) == tables.end();
}

}  // namespace siftdb::internal
