#include <vector>

#include "db/api/admin.h"
#include "db/recovery/salvage/log_scan.h"
#include "db/recovery/salvage/salvaged_table.h"
#include "util/base/status.h"

namespace siftdb::admin {
namespace {

using EntryVisitor = absl::FunctionRef<absl::Status(const ListedEntry&)>;

ListedEntry Listed(std::string_view key, const internal::Entry& entry,
                   std::optional<uint32_t> family_id = {}) {
  const std::string_view kind = entry.is_value()                               ? "put"
                                : entry.is_operand()                           ? "merge"
                                : entry.kind == internal::EntryKind::kDeletion ? "delete"
                                                                               : "delete-range";
  ListedEntry listed{key, internal::Raw(entry.sequence), kind, entry.payload(), {}, family_id};
  if (entry.expires()) listed.deadline = entry.deadline();
  return listed;
}

absl::StatusOr<Unlisted> ListTable(const internal::StoredTable& stored, EntryVisitor visit) {
  SIFTDB_ASSIGN_OR_RETURN(const auto table, internal::SalvagedTable::Open(stored));
  for (std::vector<internal::Entry> entries; table->Next(); entries.clear()) {
    table->AppendEntries(entries);
    for (const internal::Entry& entry : entries)
      SIFTDB_RETURN_IF_ERROR(visit(Listed(table->key(), entry)));
  }
  return Unlisted{table->losses(), {}};
}

absl::StatusOr<Unlisted> ListLog(const internal::StoredLog& stored, EntryVisitor visit) {
  SIFTDB_ASSIGN_OR_RETURN(const auto scans, internal::ScanLogs({&stored, 1}));
  absl::Status visited;
  scans.front().ForEachChange([&](const internal::Change& change, internal::Sequence sequence) {
    if (!visited.ok()) return;
    visited = visit(
        Listed(change.key, {sequence, change.kind, change.value}, internal::Raw(change.family)));
  });
  SIFTDB_RETURN_IF_ERROR(visited);
  Unlisted unlisted;
  for (const internal::LogGap& gap : scans.front().gaps)
    (gap.was_synced ? unlisted.damage : unlisted.unsynced).push_back(gap.damage);
  return unlisted;
}

}  // namespace

absl::StatusOr<Unlisted> ListEntries(const std::string& path, FileType type, EntryVisitor visit) {
  const auto file = internal::StoredFile::At(path);
  return type == FileType::kLog ? ListLog({file}, visit) : ListTable({file}, visit);
}

}  // namespace siftdb::admin
