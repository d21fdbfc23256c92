// Puts one family together again from what is left of its tables and logs.

#ifndef SIFTDB_DB_RECOVERY_SALVAGE_FAMILY_SALVAGE_H_
#define SIFTDB_DB_RECOVERY_SALVAGE_FAMILY_SALVAGE_H_

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "db/recovery/salvage/salvaged_table.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {

class FamilySalvage {
 public:
  using Sink = absl::FunctionRef<absl::Status(std::string_view key, std::span<const Entry>)>;

  // With `tables_are_in_order`, they are added newest first. Otherwise sequence numbers decide.
  explicit FamilySalvage(bool tables_are_in_order) : tables_are_in_order_(tables_are_in_order) {}

  void AddTable(std::unique_ptr<SalvagedTable> table) { tables_.push_back(std::move(table)); }
  // After the tables, oldest first. The change's bytes must outlive this.
  void AddChange(std::string_view key, const Entry& entry);

  const std::vector<std::unique_ptr<SalvagedTable>>& tables() const { return tables_; }

  // Gives `sink` each key that is not deleted, in order, with its operands and the value under
  // them, newest first. They keep their deadlines, and are numbered down to 1.
  absl::Status Merge(Sink sink);

 private:
  struct Logged {
    std::string_view key;
    Entry entry;
  };
  class LoggedRows;

  void DropFlushedChanges();
  RangeIndex CollectRangeDeletions();

  const bool tables_are_in_order_;
  std::vector<std::unique_ptr<SalvagedTable>> tables_;
  std::vector<Logged> logged_;
  std::vector<RangeTombstone> logged_deletions_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_SALVAGE_FAMILY_SALVAGE_H_
