#include "db/files/new_tables.h"

#include <utility>

#include "util/base/process.h"
#include "util/base/status.h"

namespace siftdb::internal {

NewTable::NewTable(TableCache& cache)
    : cache_(cache), name_(cache.file_numbers().NewName(FileKind::kTable)), id_{RandomBits()} {}

NewTable::~NewTable() {
  if (owns_file_) cache_.directory().Remove(name_.ToString()).IgnoreError();
}

absl::StatusOr<std::unique_ptr<WritableFile>> NewTable::Create() {
  auto file = cache_.directory().Create(name_.ToString(), WriteMode::kBulk);
  owns_file_ = file.ok();
  return file;
}

absl::StatusOr<bool> NewTable::Link(Directory& source, const std::string& name, TableId id) {
  SIFTDB_ASSIGN_OR_RETURN(owns_file_, cache_.directory().Link(source, name, name_.ToString()));
  if (owns_file_) id_ = id;
  return owns_file_;
}

absl::StatusOr<TableRef> NewTable::Open(uint64_t size_bytes) {
  SIFTDB_ASSIGN_OR_RETURN(
      TableRef table, cache_.Open({.number = name_.number, .size_bytes = size_bytes, .id = id_}));
  table->handle()->SetListed(false);
  owns_file_ = false;
  SIFTDB_RETURN_IF_ERROR(table->handle()->LoadFilters());
  return table;
}

absl::StatusOr<std::vector<TableRef>> NewRun::Finish() {
  SIFTDB_RETURN_IF_ERROR(FinishTable());
  return std::exchange(finished_, {});
}

absl::Status NewRun::StartTable(std::string_view first_key) {
  while (IsPastCut(first_key)) cuts_ = cuts_.subspan(1);
  file_ = std::make_unique<NewTable>(cache_);
  SIFTDB_ASSIGN_OR_RETURN(auto file, file_->Create());
  builder_ = std::make_unique<TableBuilder>(std::move(file), file_->id(), settings_);
  return absl::OkStatus();
}

absl::Status NewRun::FinishTable() {
  if (builder_ == nullptr) return absl::OkStatus();
  SIFTDB_RETURN_IF_ERROR(builder_->Finish());
  const uint64_t size_bytes = std::exchange(builder_, nullptr)->size_bytes();
  SIFTDB_ASSIGN_OR_RETURN(TableRef table, file_->Open(size_bytes));
  finished_.push_back(std::move(table));
  return absl::OkStatus();
}

}  // namespace siftdb::internal
