#include "table/verify.h"

#include "util/status.h"

namespace siftdb::internal {
namespace {

// Returns what is wrong with a row, or nothing. `seen` sums up the rows before it.
std::string_view CheckRow(const Table& table, size_t block, const std::string& key,
                          uint8_t fingerprint, const Row& row, TableProperties& seen) {
  if (seen.key_count > 0 && key <= seen.largest_key) return "keys are out of order";
  if (table.index().Find(key) != block) return "the index does not lead to a key's block";
  const KeyHash hash = HashKey(key);
  if (fingerprint != Fingerprint(hash)) return "a key has the wrong fingerprint";
  if (table.filter() != nullptr && !table.filter()->MayContain(hash)) {
    return "the filter denies a key that is present";
  }
  seen.CountKey(key);
  Sequence newer = kMaxSequence + 1;
  const bool ordered = row.ForEachEntry([&](const Entry& entry) {
    seen.CountEntry(entry);
    return entry.sequence < std::exchange(newer, entry.sequence);
  });
  return ordered ? "" : "a key's entries are out of order";
}

absl::Status CheckBlock(const Table& table, size_t block, TableProperties& seen) {
  const BlockHandle handle = table.index().handle(block);
  SIFTDB_ASSIGN_OR_RETURN(const BlockRef contents, table.file().ReadBlock(handle));
  DataBlock rows;
  if (!rows.Parse(contents->bytes())) return table.MalformedBlock(block);
  std::string key;
  for (size_t position = 0; position < rows.row_count(); ++position) {
    Row row;
    if (!rows.Read(position, row)) return table.MalformedBlock(block);
    key.assign(rows.prefix()).append(row.suffix);
    const std::string_view fault =
        CheckRow(table, block, key, rows.fingerprint(position), row, seen);
    if (!fault.empty())
      return InFile(absl::DataLossError(ToAbsl(fault)), table.file().path(), handle.offset);
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<absl::Status> VerifyTable(const Table& table) {
  std::vector<absl::Status> faults;
  TableProperties seen;
  seen.family = table.properties().family;
  for (size_t block = 0; block < table.index().block_count(); ++block) {
    if (absl::Status status = CheckBlock(table, block, seen); !status.ok())
      faults.push_back(std::move(status));
  }
  if (faults.empty() && seen != table.properties()) {
    faults.push_back(InFile(absl::DataLossError("the properties do not match the entries"),
                            table.file().path(), table.file().footer().properties.offset));
  }
  return faults;
}

}  // namespace siftdb::internal
