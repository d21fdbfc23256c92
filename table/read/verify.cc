#include "table/read/verify.h"

#include <string>
#include <string_view>
#include <utility>

#include "table/format/data_block.h"
#include "table/read/data_frames.h"

namespace siftdb::internal {
namespace {

// Takes a table's data blocks in order.
class Checker {
 public:
  Checker(const Table& table, const TableFilters& filters) : table_(table), filters_(filters) {}

  absl::Status CheckBlock(size_t block, const absl::StatusOr<BlockRef>& contents) {
    SIFTDB_RETURN_IF_ERROR(contents.status());
    DataBlock rows;
    if (!rows.Parse((*contents)->bytes())) return table_.MalformedBlock(block);
    key_.resize(std::max(key_.size(), (*contents)->bytes().size()));
    char* const after_prefix = StoreBytes(key_.data(), rows.prefix());
    hashes_.clear();
    std::string_view previous_suffix;
    for (size_t position = 0; position < rows.row_count(); ++position) {
      Row row;
      if (!rows.Read(position, row)) return table_.MalformedBlock(block);
      table_.ApplyGlobals(row);
      const std::string_view key(key_.data(), StoreBytes(after_prefix, row.suffix));
      const bool is_in_order =
          position > 0 ? CompareKeys(row.suffix, previous_suffix) > 0
                       : seen_.key_count == 0 || CompareKeys(key, seen_.largest_key) > 0;
      if (!is_in_order) return Fault("keys are out of order", block);
      previous_suffix = row.suffix;
      if (const std::string_view fault = CheckRow(key, rows.fingerprint(position), row);
          !fault.empty())
        return Fault(fault, block);
      // The keys between these two are in order, so they belong here too and are no table's bounds.
      if (position > 0 && position + 1 < rows.row_count()) {
        ++seen_.key_count;
        seen_.key_bytes += key.size();
        continue;
      }
      seen_.CountKey(key);
      if (table_.index().Find(key) != block)
        return Fault("the index does not lead to a key's block", block);
    }
    for (const KeyHash hash : hashes_) {
      if (!filters_.MayContain(hash))
        return Fault("the filter denies a key that is present", block);
    }
    return absl::OkStatus();
  }

  // Once every block has passed.
  absl::Status CheckTally() const {
    if (seen_ == table_.properties()) return absl::OkStatus();
    return InFile(absl::DataLossError("the properties do not match the entries"),
                  table_.file().path(), table_.file().footer().properties.offset);
  }

 private:
  // Returns what is wrong with a row, or nothing. The filter is asked later, so that its loads
  // overlap.
  std::string_view CheckRow(std::string_view key, uint8_t fingerprint, const Row& row) {
    const KeyHash hash = hashes_.emplace_back(HashKey(key));
    if (fingerprint != Fingerprint(hash)) return "a key has the wrong fingerprint";
    if (filters_.prefixes.has_value() && filters_.MayHavePrefix(key) == false)
      return "the prefix filter denies a key that is present";
    const TableRole role = table_.properties().role;
    // An ingest may have moved the large values out of its copy.
    const bool is_plain = !row.newest.is_operand() && !row.newest.stores_deadline() &&
                          row.newest.kind != EntryKind::kRangeDeletion &&
                          (role == TableRole::kIngested || !row.newest.is_ref());
    if ((role == TableRole::kStandalone || role == TableRole::kIngested) &&
        (!is_plain || row.newest.sequence != table_.properties().global_sequence() ||
         !row.older.finished())) {
      return "a key has entries that TableWriter does not make";
    }

    Sequence newer = kMaxSequence + 1;
    const bool ordered = row.ForEachEntry([&](const Entry& entry) {
      seen_.CountEntry(entry);
      return entry.sequence < std::exchange(newer, entry.sequence);
    });
    return ordered ? "" : "a key's entries are out of order";
  }

  absl::Status Fault(std::string_view what, size_t block) const {
    return InFile(absl::DataLossError(ToAbsl(what)), table_.file().path(),
                  table_.index().handle(block).offset);
  }

  const Table& table_;
  const TableFilters& filters_;
  RowTally seen_;
  std::string key_;
  std::vector<KeyHash> hashes_;  // of the present block
};

}  // namespace

void ForEachFault(
    const Table& table,
    absl::FunctionRef<void(const absl::Status& fault, std::optional<size_t> data_block)> found) {
  const absl::StatusOr<TableFilters> filters = table.ReadFilters();
  const TableFilters none;
  Checker checker(table, filters.ok() ? *filters : none);
  bool is_sound = true;
  const auto note = [&](const absl::Status& status, std::optional<size_t> data_block) {
    if (!status.ok()) found(status, data_block);
    is_sound &= status.ok();
  };
  for (size_t block = 0; block < table.index().block_count(); ++block)
    note(checker.CheckBlock(block, table.file().ReadBlock(table.index().handle(block))), block);
  for (const auto& [type, handle] : table.properties().optional_blocks)
    note(table.file().ReadBlock(handle).status(), std::nullopt);
  note(filters.status(), std::nullopt);
  if (is_sound) note(checker.CheckTally(), std::nullopt);
}

absl::Status FirstFault(const Table& table, Interruption interruption) {
  SIFTDB_ASSIGN_OR_RETURN(const TableFilters filters, table.ReadFilters());
  Checker checker(table, filters);
  SIFTDB_RETURN_IF_ERROR(
      ForEachDataFrame(table, interruption, [&](size_t block, std::string_view frame) {
        return checker.CheckBlock(
            block, table.file().DecodeBlock(frame, table.index().handle(block).offset));
      }));
  return checker.CheckTally();
}

}  // namespace siftdb::internal
