#include "db/tree/version.h"

#include <algorithm>
#include <cassert>
#include <set>

namespace siftdb::internal {
namespace {

uint64_t Sum(std::span<const TableRef> tables, uint64_t (LiveTable::*amount)() const) {
  uint64_t total = 0;
  for (const TableRef& table : tables) total += (*table.*amount)();
  return total;
}

}  // namespace

Levels VersionEdit::AppliedTo(const Levels& levels) const {
  const std::set<TableRef> going(removed.begin(), removed.end());
  const auto is_removed = [&](const TableRef& table) { return going.contains(table); };
  const auto first_removed = std::ranges::find_if(levels[0], is_removed);
  const auto place =
      level == 0 && first_removed != levels[0].end() ? first_removed - levels[0].begin() : 0;

  Levels next = levels;
  for (std::vector<TableRef>& tables : next) std::erase_if(tables, is_removed);
  next[level].insert(next[level].begin() + place, added.begin(), added.end());
  if (level > 0) SortByKey(next[level]);
  return next;
}

Version::Version(Levels levels, RangeDeletionTable range_deletions)
    : levels_(std::move(levels)),
      runs_(RunsOf(levels_)),
      locator_(levels_),
      range_deletions_(std::move(range_deletions)) {}

std::vector<TableRef> Version::tables() const {
  std::vector<TableRef> all;
  for (const Run run : runs_) all.insert(all.end(), run.begin(), run.end());
  return all;
}

bool Version::MayContain(std::string_view key) const {
  const KeyHash hash = HashKey(key);
  return std::ranges::any_of(locator_.Candidates(key), [&](const Candidate& candidate) {
    return candidate.MayContain(hash);
  });
}

std::vector<ListedTable> Version::Listing() const {
  std::vector<ListedTable> listing;
  for (int level = 0; level < kLevelCount; ++level) {
    for (const TableRef& table : levels_[level]) listing.push_back(table->Listing(level));
  }
  if (const TableRef& file = range_deletions_.file)
    listing.push_back(file->Listing(kRangeDeletionLevel));
  return listing;
}

std::vector<Run> RunsOf(const Levels& levels) {
  std::vector<Run> runs;
  for (const TableRef& table : levels[0]) runs.emplace_back(&table, 1);
  for (int level = 1; level < kLevelCount; ++level) {
    assert(IsRun(levels[level]));
    if (!levels[level].empty()) runs.emplace_back(levels[level]);
  }
  return runs;
}

Run Overlapping(Run run, const KeyRange& range) {
  return Within(run, {range.smallest, KeyAfter(range.largest)});
}

Run Within(Run run, const KeySpan& keys) {
  const auto first = std::partition_point(run.begin(), run.end(), [&](const TableRef& table) {
    return CompareKeys(table->range().largest, keys.begin) < 0;
  });
  if (!keys.end.has_value()) return {first, run.end()};
  return {first, std::partition_point(first, run.end(), [&](const TableRef& table) {
            return CompareKeys(table->range().smallest, *keys.end) < 0;
          })};
}

double ShareWithin(const LiveTable& table, const KeySpan& keys) {
  const BlockIndex& index = table.table().index();
  // A key is taken to lie in the middle of its block, and any two in one block to be neighbours.
  const auto offset_of = [&](std::optional<std::string_view> key) -> uint64_t {
    if (!key.has_value() || *key > table.range().largest) return index.data_bytes();
    if (*key <= table.range().smallest) return 0;
    const BlockHandle block = index.handle(index.Find(*key));
    return block.offset + block.size / 2;
  };
  const uint64_t begin = offset_of(keys.begin);
  return static_cast<double>(std::max(offset_of(keys.end), begin) - begin) /
         static_cast<double>(std::max<uint64_t>(index.data_bytes(), 1));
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
