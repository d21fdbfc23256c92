#include "db/tree/range_deletion_table.h"

#include <algorithm>
#include <deque>
#include <string>
#include <tuple>
#include <utility>

#include "table/read/table_cursor.h"

namespace siftdb::internal {

absl::StatusOr<RangeDeletionTable> RangeDeletionTable::Read(TableRef file) {
  std::deque<std::string> keys;
  std::vector<RangeDeletion> deletions;
  TableCursor cursor({});
  for (cursor.Seek(file->table(), ""); cursor.valid(); cursor.Next()) {
    const std::string_view begin = keys.emplace_back(cursor.key());
    const bool sound = cursor.row().ForEachEntry([&](const Entry& entry) {
      deletions.push_back({begin, keys.emplace_back(entry.value), entry.sequence});
      return entry.kind == EntryKind::kRangeDeletion && begin < entry.value;
    });
    if (!sound) return file->table().MalformedBlock(file->table().index().Find(begin));
  }
  SIFTDB_RETURN_IF_ERROR(cursor.status());
  RangeDeletionTable table{std::move(file)};
  table.deletions.Add(std::move(deletions));
  return table;
}

absl::StatusOr<RangeDeletionTable> RangeDeletionTable::Write(std::vector<RangeDeletion> deletions,
                                                             FamilyId family,
                                                             const TableSite& site) {
  if (deletions.empty()) return RangeDeletionTable{};
  std::ranges::sort(deletions, [](const RangeDeletion& a, const RangeDeletion& b) {
    return std::tie(a.begin, b.sequence) < std::tie(b.begin, a.sequence);
  });
  NewRun run(site,
             {.family = family, .filter = {.bits_per_key = 0}, .role = TableRole::kRangeDeletions},
             NewRun::kOneTable);
  std::vector<Entry> row;
  for (size_t i = 0; i < deletions.size(); ++i) {
    row.push_back({deletions[i].sequence, EntryKind::kRangeDeletion, deletions[i].end});
    if (i + 1 < deletions.size() && deletions[i + 1].begin == deletions[i].begin) continue;
    SIFTDB_RETURN_IF_ERROR(run.Add(deletions[i].begin, row));
    row.clear();
  }
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<TableRef> files, run.Finish());
  RangeDeletionTable table{files.front()};
  table.deletions.Add(std::move(deletions));
  return table;
}

}  // namespace siftdb::internal
