#include "table/verify.h"

#include "util/status.h"

namespace siftdb::internal {
namespace {

// Returns what is wrong with a row, or nothing. `seen` sums up the rows before it.
std::string_view CheckRow(const Table& table, const TableFilters& filters, size_t block,
                          const std::string& key, uint8_t fingerprint, const Row& row,
                          RowTally& seen) {
  if (seen.key_count > 0 && key <= seen.largest_key) return "keys are out of order";
  if (table.index().Find(key) != block) return "the index does not lead to a key's block";
  const KeyHash hash = HashKey(key);
  if (fingerprint != Fingerprint(hash)) return "a key has the wrong fingerprint";
  if (!filters.MayContain(hash)) return "the filter denies a key that is present";
  if (filters.MayHavePrefix(key) == false) return "the prefix filter denies a key that is present";
  seen.CountKey(key);
  Sequence newer = kMaxSequence + 1;
  const bool ordered = row.ForEachEntry([&](const Entry& entry) {
    seen.CountEntry(entry);
    return entry.sequence < std::exchange(newer, entry.sequence);
  });
  return ordered ? "" : "a key's entries are out of order";
}

absl::Status CheckBlock(const Table& table, const TableFilters& filters, size_t block,
                        RowTally& seen) {
  const BlockHandle handle = table.index().handle(block);
  SIFTDB_ASSIGN_OR_RETURN(const BlockRef contents, table.file().ReadBlock(handle));
  DataBlock rows;
  if (!rows.Parse(contents->bytes())) return table.MalformedBlock(block);
  std::string key;
  for (size_t position = 0; position < rows.row_count(); ++position) {
    Row row;
    if (!rows.Read(position, row)) return table.MalformedBlock(block);
    table.Date(row);
    key.assign(rows.prefix()).append(row.suffix);
    const std::string_view fault =
        CheckRow(table, filters, block, key, rows.fingerprint(position), row, seen);
    if (!fault.empty())
      return InFile(absl::DataLossError(ToAbsl(fault)), table.file().path(), handle.offset);
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<absl::Status> VerifyTable(const Table& table) {
  std::vector<absl::Status> faults;
  const absl::StatusOr<TableFilters> filters = table.ReadFilters();
  const TableFilters none;
  RowTally seen;
  for (size_t block = 0; block < table.index().block_count(); ++block) {
    if (absl::Status status = CheckBlock(table, filters.ok() ? *filters : none, block, seen);
        !status.ok())
      faults.push_back(std::move(status));
  }
  if (!filters.ok()) faults.push_back(filters.status());
  if (faults.empty() && seen != table.properties()) {
    faults.push_back(InFile(absl::DataLossError("the properties do not match the entries"),
                            table.file().path(), table.file().footer().properties.offset));
  }
  return faults;
}

}  // namespace siftdb::internal
