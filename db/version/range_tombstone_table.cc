#include "db/version/range_tombstone_table.h"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <iterator>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "db/files/new_tables.h"
#include "table/format/properties.h"
#include "table/read/table_iterator.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

RangeTombstoneTable Indexed(TableRef file, std::vector<RangeTombstone> tombstones) {
  RangeTombstoneTable table{std::move(file)};
  table.tombstones.Add(std::move(tombstones));
  table.file->handle()->ChargeContents(table.tombstones.memory_bytes());
  return table;
}

}  // namespace

absl::StatusOr<RangeTombstoneTable> RangeTombstoneTable::Read(TableRef file) {
  std::deque<std::string> keys;
  std::vector<RangeTombstone> tombstones;
  TableIterator rows({});
  for (rows.Seek(file->table(), ""); rows.valid(); rows.Next()) {
    const std::string_view begin = keys.emplace_back(rows.key());
    const bool sound = rows.row().ForEachEntry([&](const Entry& entry) {
      tombstones.push_back({begin, keys.emplace_back(entry.value), entry.sequence});
      return entry.kind == EntryKind::kRangeDeletion && begin < entry.value;
    });
    if (!sound) return file->table().MalformedBlock(rows.block_number());
  }
  SIFTDB_RETURN_IF_ERROR(rows.status());
  return Indexed(std::move(file), std::move(tombstones));
}

absl::StatusOr<RangeTombstoneTable> RangeTombstoneTable::Write(
    std::vector<RangeTombstone> tombstones, FamilyId family, TableCache& cache) {
  std::ranges::sort(tombstones, [](const RangeTombstone& a, const RangeTombstone& b) {
    return std::tie(a.begin, b.sequence) < std::tie(b.begin, a.sequence);
  });
  const auto are_same = [](const auto& a, const auto& b) { return a.sequence == b.sequence; };
  tombstones.erase(std::unique(tombstones.begin(), tombstones.end(), are_same), tombstones.end());

  NewRun run(cache,
             {.family = family, .filter = {.bits_per_key = 0}, .role = TableRole::kRangeTombstones},
             NewRun::kAnySize);
  std::vector<Entry> row;
  for (size_t i = 0; i < tombstones.size(); ++i) {
    row.push_back({tombstones[i].sequence, EntryKind::kRangeDeletion, tombstones[i].end});
    if (i + 1 < tombstones.size() && tombstones[i + 1].begin == tombstones[i].begin) continue;
    SIFTDB_RETURN_IF_ERROR(run.Add(tombstones[i].begin, row));
    row.clear();
  }
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<TableRef> files, run.Finish());
  return Indexed(files.front(), std::move(tombstones));
}

std::vector<TableRef> RangeTombstoneTables::Without(const RangeTombstoneTables& other) const {
  std::vector<TableRef> files;
  for (const RangeTombstoneTable& table : tables_) {
    if (std::ranges::count(other.tables_, table.file, &RangeTombstoneTable::file) == 0)
      files.push_back(table.file);
  }
  return files;
}

void RangeTombstoneTables::Add(RangeTombstoneTable table) {
  tombstones_.Add(table.tombstones);
  newest_ = std::max(newest_, table.file->properties().largest_sequence);
  tables_.push_back(std::move(table));
}

absl::StatusOr<RangeTombstoneTables> RangeTombstoneTables::With(std::vector<RangeTombstone> added,
                                                                FamilyId family,
                                                                TableCache& cache) const {
  // Each table is one more search for every read that a filter lets through.
  constexpr size_t kSizeRatio = 4;
  constexpr size_t kLeastInOwnTable = 32;
  if (added.empty()) return *this;
  std::vector<size_t> counts = {added.size()};  // with none of the tables, with the last, and so on
  while (counts.size() <= tables_.size()) {
    const RangeTombstones& last = tables_[tables_.size() - counts.size()].tombstones;
    if (last.count() > std::max(kSizeRatio * added.size(), kLeastInOwnTable)) break;
    std::ranges::copy(last.List(), std::back_inserter(added));
    counts.push_back(added.size());
  }
  absl::StatusOr<RangeTombstoneTable> written;
  do {
    added.resize(counts.back());
    counts.pop_back();
    written = RangeTombstoneTable::Write(added, family, cache);
  } while (absl::IsResourceExhausted(written.status()) && !counts.empty());
  SIFTDB_RETURN_IF_ERROR(written.status());
  RangeTombstoneTables next;
  for (const RangeTombstoneTable& table : tables().first(tables_.size() - counts.size()))
    next.Add(table);
  next.Add(*std::move(written));
  return next;
}

}  // namespace siftdb::internal
