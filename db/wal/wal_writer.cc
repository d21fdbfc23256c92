#include "db/wal/wal_writer.h"

#include "util/base/process.h"
#include "util/base/status.h"

namespace siftdb::internal {

absl::StatusOr<std::unique_ptr<WalWriter>> WalWriter::Create(Directory& directory,
                                                             const FileName& name, WriteMode mode) {
  const WalId id{RandomBits()};
  SIFTDB_ASSIGN_OR_RETURN(auto file, directory.Create(name.ToString(), mode));
  absl::Status status = file->Append(EncodeWalHeader(id), {});
  if (status.ok()) status = file->Sync();
  if (status.ok()) return std::make_unique<WalWriter>(std::move(file), name, id);
  directory.Remove(name.ToString()).IgnoreError();
  return status;
}

absl::Status WalWriter::Append(WalRecordType type, uint64_t number, std::string_view body) {
  SIFTDB_RETURN_IF_ERROR(failure_);
  const WalRecordHead head({type, synced_bytes_, number, body}, id_, size_bytes_);
  failure_ = file_->Append(head.bytes(), body);
  size_bytes_ += head.bytes().size() + body.size();
  return failure_;
}

absl::Status WalWriter::Sync() {
  if (!failure_.ok() || synced_bytes_ == size_bytes_ || size_bytes_ == kWalHeaderBytes)
    return failure_;
  failure_ = file_->Sync();
  sync_failed_ = !failure_.ok();
  if (failure_.ok()) synced_bytes_ = size_bytes_;
  return failure_;
}

absl::Status WalWriter::Finish() {
  if (failure_.ok() && file_ != nullptr) failure_ = file_->Trim();
  SIFTDB_RETURN_IF_ERROR(Sync());
  file_.reset();
  return absl::OkStatus();
}

}  // namespace siftdb::internal
