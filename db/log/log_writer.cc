#include "db/log/log_writer.h"

#include "util/base/process.h"
#include "util/base/status.h"

namespace siftdb::internal {

absl::StatusOr<std::unique_ptr<LogWriter>> LogWriter::Create(Directory& directory,
                                                             const FileName& name, WriteMode mode) {
  const LogId id{RandomBits()};
  SIFTDB_ASSIGN_OR_RETURN(auto file, directory.Create(name.ToString(), mode));
  absl::Status status = file->Append(EncodeLogHeader(id), {});
  if (status.ok()) status = file->Sync();
  if (status.ok()) return std::make_unique<LogWriter>(std::move(file), name, id);
  directory.Remove(name.ToString()).IgnoreError();
  return status;
}

absl::Status LogWriter::Append(LogRecordType type, uint64_t number, std::string_view body) {
  SIFTDB_RETURN_IF_ERROR(failure_);
  const LogRecordHead head({type, synced_bytes_, number, body}, id_, size_bytes_);
  failure_ = file_->Append(head.bytes(), body);
  size_bytes_ += head.bytes().size() + body.size();
  return failure_;
}

absl::Status LogWriter::Sync() {
  if (!failure_.ok() || synced_bytes_ == size_bytes_ || size_bytes_ == kLogHeaderBytes)
    return failure_;
  failure_ = file_->Sync();
  if (failure_.ok()) synced_bytes_ = size_bytes_;
  return failure_;
}

absl::Status LogWriter::Finish() {
  if (failure_.ok() && !std::exchange(trimmed_, true)) failure_ = file_->Trim();
  return Sync();
}

}  // namespace siftdb::internal
