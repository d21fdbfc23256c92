#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "db/format/batch_format.h"
#include "db/recovery/salvage/log_scan.h"
#include "db/recovery/salvage/salvaged_table.h"
#include "db/recovery/salvage/salvaged_values.h"
#include "db/recovery/salvage/stored_file.h"
#include "util/base/coding.h"
#include "util/base/status.h"
#include "util/kv/entry.h"
#include "util/kv/value_ref.h"

namespace siftdb::admin {
namespace {

using EntryVisitor = absl::FunctionRef<absl::Status(const ListedEntry&)>;

absl::Status Visit(EntryVisitor visit, std::string_view key, const internal::Entry& entry,
                   std::optional<uint32_t> family_id = {}) {
  const std::string_view kind = entry.is_ref()                                 ? "put-large"
                                : entry.is_value()                             ? "put"
                                : entry.is_operand()                           ? "merge"
                                : entry.kind == internal::EntryKind::kDeletion ? "delete"
                                                                               : "delete-range";
  ListedEntry listed{key, internal::Raw(entry.sequence), kind, entry.payload(), {}, family_id};
  if (entry.expires()) listed.deadline = entry.deadline();
  std::string place;
  if (entry.is_ref()) {
    const internal::ValueRef ref = entry.ref();
    listed.value = place =
        absl::StrCat(ref.size_bytes, " bytes, written to file ", internal::Raw(ref.address.origin),
                     " at offset ", ref.address.offset);
  }
  return visit(listed);
}

absl::StatusOr<Unlisted> ListTable(const internal::StoredTable& stored, EntryVisitor visit) {
  SIFTDB_ASSIGN_OR_RETURN(const auto table, internal::SalvagedTable::Open(stored));
  for (std::vector<internal::Entry> entries; table->Next(); entries.clear()) {
    table->AppendEntries(entries);
    for (const internal::Entry& entry : entries)
      SIFTDB_RETURN_IF_ERROR(Visit(visit, table->key(), entry));
  }
  return Unlisted{table->losses(), {}};
}

absl::StatusOr<Unlisted> ListValues(const internal::StoredValueFile& stored, EntryVisitor visit) {
  Unlisted unlisted;
  SIFTDB_RETURN_IF_ERROR(ForEachValueIn(
      stored, std::nullopt, unlisted.damage, [&](std::string_view key, std::string_view value) {
        return Visit(visit, key, {{}, internal::EntryKind::kValue, value});
      }));
  return unlisted;
}

absl::StatusOr<Unlisted> ListLog(const internal::StoredLog& stored, EntryVisitor visit) {
  SIFTDB_ASSIGN_OR_RETURN(const auto scans, internal::ScanLogs({&stored, 1}));
  absl::Status visited;
  scans.front().ForEachChange([&](const internal::Change& change, const internal::Entry& entry) {
    if (visited.ok()) visited = Visit(visit, change.key, entry, internal::Raw(change.family));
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
  if (type == FileType::kValues) return ListValues({file}, visit);
  return type == FileType::kLog ? ListLog({file}, visit) : ListTable({file}, visit);
}

}  // namespace siftdb::admin
