#include "db/compaction/merge.h"

#include <optional>

#include "util/process.h"
#include "util/status.h"

namespace siftdb::internal {
namespace {

// Cuts a stream of keys into tables, and removes them again unless they are taken.
class TableSequence {
 public:
  explicit TableSequence(const MergeOutput& output) : output_(output) {}

  ~TableSequence() {
    for (const TableRef& table : finished_) table->MarkObsolete();
    builder_.reset();
    if (unfinished_.has_value())
      output_.store.directory().Remove(unfinished_->ToString()).IgnoreError();
  }

  absl::Status Add(std::string_view key, const Entry& entry) {
    if (builder_ == nullptr || builder_->size_bytes() >= output_.table_bytes) [[unlikely]] {
      SIFTDB_RETURN_IF_ERROR(FinishTable());
      SIFTDB_RETURN_IF_ERROR(StartTable());
    }
    return builder_->Add(key, entry);
  }
  void AddOlder(const Entry& entry) { builder_->AddOlder(entry); }

  absl::StatusOr<std::vector<TableRef>> Take() {
    SIFTDB_RETURN_IF_ERROR(FinishTable());
    return std::exchange(finished_, {});
  }

 private:
  absl::Status StartTable() {
    const FileName name = output_.manifest.NewFileName(FileKind::kTable);
    SIFTDB_ASSIGN_OR_RETURN(auto file,
                            output_.store.directory().Create(name.ToString(), WriteMode::kBulk));
    unfinished_ = name;
    id_ = TableId{RandomBits()};
    builder_ = std::make_unique<TableBuilder>(std::move(file), id_, output_.settings);
    return absl::OkStatus();
  }

  absl::Status FinishTable() {
    if (builder_ == nullptr) return absl::OkStatus();
    SIFTDB_RETURN_IF_ERROR(builder_->Finish());
    const ListedTable listed{
        .number = unfinished_->number, .size_bytes = builder_->size_bytes(), .id = id_};
    builder_.reset();
    // Read back like any other table, so one that cannot be opened is never listed.
    SIFTDB_ASSIGN_OR_RETURN(TableRef table, output_.store.Open(listed));
    finished_.push_back(std::move(table));
    unfinished_.reset();
    return absl::OkStatus();
  }

  const MergeOutput& output_;
  std::vector<TableRef> finished_;
  std::optional<FileName> unfinished_;
  TableId id_{};
  std::unique_ptr<TableBuilder> builder_;
};

}  // namespace

absl::StatusOr<std::vector<TableRef>> Merge(MergeCursor inputs, const Retention& retention,
                                            const MergeOutput& output, Interruption interruption) {
  constexpr uint64_t kKeysBetweenChecks = 64;
  TableSequence tables(output);
  absl::Status status;
  uint64_t keys = 0;
  for (inputs.Seek(""); inputs.valid(); inputs.Advance()) {
    if (keys++ % kKeysBetweenChecks == 0) SIFTDB_RETURN_IF_ERROR(interruption());
    bool first = true;
    retention.Select(inputs, [&](const Entry& entry) {
      if (std::exchange(first, false)) {
        status = tables.Add(inputs.key(), entry);
      } else if (status.ok()) {
        tables.AddOlder(entry);
      }
    });
    SIFTDB_RETURN_IF_ERROR(status);
  }
  SIFTDB_RETURN_IF_ERROR(inputs.status());
  return tables.Take();
}

}  // namespace siftdb::internal
