// The rows that can still be read from a table, however damaged, and the stretches that cannot.

#ifndef SIFTDB_TOOLS_SALVAGE_SALVAGED_TABLE_H_
#define SIFTDB_TOOLS_SALVAGE_SALVAGED_TABLE_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "table/read/table.h"
#include "tools/salvage/damage.h"
#include "tools/salvage/row_source.h"
#include "tools/salvage/stored_file.h"

namespace siftdb::tools {

class SalvagedTable final : public RowSource {
 public:
  // `stored` must outlive it. An error is one that is no damage.
  static absl::StatusOr<std::unique_ptr<SalvagedTable>> Open(const StoredTable& stored);

  explicit SalvagedTable(const StoredTable& stored) : stored_(stored) {}

  const StoredTable& stored() const { return stored_; }
  // If they survive.
  const std::optional<internal::TableProperties>& properties() const { return properties_; }
  internal::FamilyId family() const;
  bool holds_range_deletions() const { return holds_range_deletions_; }

  // For a table that was ingested by link: without a manifest, nothing says when.
  void AssumeSequence(internal::Sequence sequence) { properties_->MarkIngested(sequence); }

  bool Next() override;
  std::string_view key() const override { return key_; }
  void AppendEntries(std::vector<internal::Entry>& entries) const override;

  // Complete once `Next` has been false.
  const std::vector<Damage>& losses() const { return losses_; }

 private:
  void SearchForBlocks(const absl::Status& cause);
  absl::Status LoadBlock(const internal::BlockHandle& handle);
  void BeginLoss(uint64_t offset, const absl::Status& cause);

  const StoredTable& stored_;
  internal::TableId id_{};
  std::optional<internal::TableProperties> properties_;
  bool holds_range_deletions_ = false;
  std::vector<internal::BlockHandle> blocks_;
  absl::Status missing_end_;  // why there may have been blocks after those

  size_t next_block_ = 0;
  internal::BlockRef block_;
  internal::DataBlock rows_;
  size_t next_row_ = 0;
  internal::Row row_;
  std::string key_;
  bool has_key_ = false;

  std::vector<Damage> losses_;
  bool is_in_loss_ = false;  // the last one still lacks its end
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_SALVAGE_SALVAGED_TABLE_H_
