#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/files/output_path.h"
#include "db/format/batch_format.h"
#include "db/format/key_errors.h"
#include "db/format/settings.h"
#include "siftdb/options.h"
#include "siftdb/table_file.h"
#include "table/build/table_builder.h"
#include "table/format/block_frame.h"
#include "table/format/properties.h"
#include "util/base/process.h"
#include "util/base/status.h"
#include "util/fs/file_system.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"

namespace siftdb {
namespace {

absl::Status FinishedError() { return absl::FailedPreconditionError("the table is finished"); }

absl::Status ForkedError() {
  return absl::FailedPreconditionError("the table was created by the parent of this process");
}

absl::Status OutOfOrder(std::string_view key, std::string_view earlier) {
  return absl::InvalidArgumentError("a table's keys must rise, but " + internal::Quoted(key) +
                                    " follows " + internal::Quoted(earlier));
}

}  // namespace

// A table that is still being written, under a temporary name.
class internal::TableDraft {
 public:
  TableDraft(OutputPath place, std::string temporary_name, std::unique_ptr<WritableFile> file,
             const TableSettings& settings)
      : place_(std::move(place)),
        temporary_name_(std::move(temporary_name)),
        builder_(std::make_unique<TableBuilder>(std::move(file), TableId{RandomBits()}, settings)) {
  }
  TableDraft(const TableDraft&) = delete;
  TableDraft& operator=(const TableDraft&) = delete;
  ~TableDraft() {
    if (fork_.in_child()) {
      NeverDestroy(std::move(builder_));
    } else {
      place_.parent->Remove(temporary_name_).IgnoreError();
    }
  }

  absl::Status Add(std::string_view key, const Entry& entry) {
    if (fork_.in_child()) return ForkedError();
    SIFTDB_RETURN_IF_ERROR(refusal_);
    SIFTDB_RETURN_IF_ERROR(CheckLimits({}, key, entry.value));
    const RowTally& so_far = builder_->properties();
    if (so_far.key_count > 0 && CompareKeys(key, so_far.largest_key) <= 0) [[unlikely]]
      return OutOfOrder(key, so_far.largest_key);
    return refusal_ = builder_->Add(key, entry);
  }

  absl::Status Finish() {
    if (fork_.in_child()) return ForkedError();
    SIFTDB_RETURN_IF_ERROR(refusal_);
    if (builder_->properties().key_count == 0)
      return absl::FailedPreconditionError("a table needs at least one key");
    absl::Status outcome = builder_->Finish();
    if (outcome.ok()) outcome = place_.Publish(temporary_name_);
    refusal_ = outcome.ok() ? FinishedError() : outcome;
    return outcome;
  }

  uint64_t size_bytes() const { return builder_->size_bytes(); }

 private:
  const OutputPath place_;
  const std::string temporary_name_;
  const ForkDetector fork_;
  std::unique_ptr<TableBuilder> builder_;
  absl::Status refusal_;
};

absl::StatusOr<TableWriter> TableWriter::Create(const std::filesystem::path& path,
                                                const TableOptions& options) {
  const FamilyOptions like{.filter = options.filter, .compression = options.compression};
  SIFTDB_RETURN_IF_ERROR(internal::CheckFamilyOptions(like));
  SIFTDB_ASSIGN_OR_RETURN(
      internal::OutputPath place,
      internal::OutputPath::ForNew(internal::FileSystem::Of(options.file_system.get()), path));
  std::string temporary_name = place.TemporaryName();
  SIFTDB_ASSIGN_OR_RETURN(auto file,
                          place.parent->Create(temporary_name, internal::WriteMode::kBulk));
  const internal::TableSettings settings{
      .filter = internal::FilterSpecFor(like.filter, internal::kLastLevel),
      .codec = internal::CodecFor(like, internal::kLastLevel),
      .role = internal::TableRole::kStandalone,
      .use_second_thread = true};
  return TableWriter(std::make_unique<internal::TableDraft>(
      std::move(place), std::move(temporary_name), std::move(file), settings));
}

TableWriter::TableWriter(std::unique_ptr<internal::TableDraft> draft) : draft_(std::move(draft)) {}
TableWriter::TableWriter(TableWriter&&) noexcept = default;
TableWriter& TableWriter::operator=(TableWriter&&) noexcept = default;
TableWriter::~TableWriter() = default;

absl::Status TableWriter::Put(std::string_view key, std::string_view value) {
  return draft_ != nullptr ? draft_->Add(key, {{}, internal::EntryKind::kValue, value})
                           : FinishedError();
}

absl::Status TableWriter::Delete(std::string_view key) {
  return draft_ != nullptr ? draft_->Add(key, {{}, internal::EntryKind::kDeletion, {}})
                           : FinishedError();
}

uint64_t TableWriter::size_bytes() const { return draft_ != nullptr ? draft_->size_bytes() : 0; }

absl::Status TableWriter::Finish() {
  return draft_ != nullptr ? draft_->Finish() : FinishedError();
}

}  // namespace siftdb
