#include "db/version/range_tombstone_table.h"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "db/files/new_tables.h"
#include "table/format/properties.h"
#include "table/read/table_iterator.h"
#include "util/base/status.h"

namespace siftdb::internal {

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
  RangeTombstoneTable table{std::move(file)};
  table.tombstones.Add(std::move(tombstones));
  return table;
}

absl::StatusOr<RangeTombstoneTable> RangeTombstoneTable::Write(
    std::vector<RangeTombstone> tombstones, FamilyId family, TableCache& cache) {
  if (tombstones.empty()) return RangeTombstoneTable{};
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
  RangeTombstoneTable table{files.front()};
  table.tombstones.Add(std::move(tombstones));
  return table;
}

}  // namespace siftdb::internal
