#include "db/tree/new_tables.h"

#include <utility>

#include "util/base/process.h"

namespace siftdb::internal {

NewTable::NewTable(const TableSite& site)
    : store_(site.store), name_(site.manifest.NewFileName(FileKind::kTable)), id_{RandomBits()} {}

NewTable::~NewTable() {
  if (owns_file_) store_.directory().Remove(name_.ToString()).IgnoreError();
}

absl::StatusOr<std::unique_ptr<WritableFile>> NewTable::Create() {
  auto file = store_.directory().Create(name_.ToString(), WriteMode::kBulk);
  owns_file_ = file.ok();
  return file;
}

absl::StatusOr<bool> NewTable::Link(Directory& source, const std::string& name, TableId id) {
  SIFTDB_ASSIGN_OR_RETURN(owns_file_, store_.directory().Link(source, name, name_.ToString()));
  if (owns_file_) id_ = id;
  return owns_file_;
}

absl::StatusOr<TableRef> NewTable::Open(uint64_t size_bytes, Sequence ingested_as) {
  SIFTDB_ASSIGN_OR_RETURN(TableRef table, store_.Open({.number = name_.number,
                                                       .size_bytes = size_bytes,
                                                       .id = id_,
                                                       .ingested_as = ingested_as}));
  table->SetListed(false);
  owns_file_ = false;
  SIFTDB_RETURN_IF_ERROR(table->LoadFilters());
  return table;
}

absl::StatusOr<std::vector<TableRef>> NewRun::Finish() {
  SIFTDB_RETURN_IF_ERROR(FinishTable());
  return std::exchange(finished_, {});
}

absl::Status NewRun::StartTable() {
  file_ = std::make_unique<NewTable>(site_);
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
