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
  const MutexLock lock(sync_mutex_);
  return SyncAll();
}

absl::StatusOr<uint64_t> WalWriter::StartSync() {
  SIFTDB_RETURN_IF_ERROR(failure_);
  if (!IsSynced(size_bytes_)) file_->StartSync();
  return size_bytes_;
}

absl::Status WalWriter::AwaitSync(uint64_t size_bytes) {
  const MutexLock lock(sync_mutex_);
  return SyncUpTo(size_bytes);
}

absl::Status WalWriter::Finish() {
  const MutexLock lock(sync_mutex_);
  failure_.Update(sync_failure_);
  if (failure_.ok() && file_ != nullptr) failure_ = file_->Trim();
  SIFTDB_RETURN_IF_ERROR(SyncAll());
  file_.reset();
  return absl::OkStatus();
}

absl::Status WalWriter::SyncAll() {
  SIFTDB_ASSIGN_OR_RETURN(const uint64_t size_bytes, StartSync());
  return failure_ = SyncUpTo(size_bytes);
}

absl::Status WalWriter::SyncUpTo(uint64_t size_bytes) {
  if (!sync_failure_.ok() || IsSynced(size_bytes)) return sync_failure_;
  sync_failure_ = file_->AwaitSync();
  if (sync_failure_.ok()) synced_bytes_ = size_bytes;
  return sync_failure_;
}

}  // namespace siftdb::internal
