// The rows that can still be read from a table, however damaged, and the stretches that cannot.

#ifndef SIFTDB_DB_RECOVERY_SALVAGE_SALVAGED_TABLE_H_
#define SIFTDB_DB_RECOVERY_SALVAGE_SALVAGED_TABLE_H_

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "db/recovery/salvage/damage.h"
#include "db/recovery/salvage/row_source.h"
#include "db/recovery/salvage/stored_file.h"
#include "table/read/table.h"

namespace siftdb::internal {

class SalvagedTable final : public RowSource {
 public:
  // `stored` must outlive it. An error is one that is no damage.
  static absl::StatusOr<std::unique_ptr<SalvagedTable>> Open(const StoredTable& stored);

  explicit SalvagedTable(const StoredTable& stored) : stored_(stored) {}

  const StoredTable& stored() const { return stored_; }
  // If they survive.
  const std::optional<TableProperties>& properties() const { return properties_; }
  // The first and the last key that count, if the manifest or the properties tell.
  const std::optional<std::pair<std::string, std::string>>& bounds() const { return bounds_; }
  FamilyId family() const;
  bool holds_range_deletions() const { return holds_range_deletions_; }

  // For a table that was ingested by link: without a manifest, nothing says when.
  void AssumeSequence(Sequence sequence) { global_sequence_ = sequence; }

  bool Next() override;
  std::string_view key() const override { return key_; }
  void AppendEntries(std::vector<Entry>& entries) const override;

  // Complete once `Next` has been false.
  const std::vector<Damage>& losses() const { return losses_; }

 private:
  void SearchForBlocks(const absl::Status& cause);
  bool NextInFile();
  absl::Status LoadBlock(const BlockHandle& handle);
  void BeginLoss(uint64_t offset, const absl::Status& cause);

  const StoredTable& stored_;
  TableId id_{};
  std::optional<TableProperties> properties_;
  std::optional<std::pair<std::string, std::string>> bounds_;
  Sequence global_sequence_{};
  WallTime global_deadline_ = kNever;
  bool holds_range_deletions_ = false;
  std::vector<BlockHandle> blocks_;
  absl::Status missing_end_;  // why there may have been blocks after those

  size_t next_block_ = 0;
  BlockRef block_;
  DataBlock rows_;
  size_t next_row_ = 0;
  Row row_;
  std::string key_;
  bool has_key_ = false;
  bool has_reached_bounds_ = false;

  std::vector<Damage> losses_;
  bool is_in_loss_ = false;  // the last one still lacks its end
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_SALVAGE_SALVAGED_TABLE_H_
