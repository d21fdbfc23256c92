#include "db/files/value_file_writer.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "db/format/file_names.h"
#include "table/blob/value_file_format.h"
#include "util/base/process.h"
#include "util/base/status.h"

namespace siftdb::internal {

absl::StatusOr<std::shared_ptr<ValueFileWriter>> ValueFileWriter::Create(TableCache& cache,
                                                                         WriteMode mode) {
  const FileName name = cache.file_numbers().NewName(FileKind::kValues);
  std::shared_ptr<ValueFile> file = ValueFile::Unfinished(cache, name.number);
  const uint64_t failed_syncs = cache.directory().failed_syncs();
  SIFTDB_ASSIGN_OR_RETURN(auto output, cache.directory().Create(name.ToString(), mode));
  file->SetListed(false);
  return std::make_shared<ValueFileWriter>(cache, std::move(file), std::move(output), failed_syncs);
}

ValueFileWriter::ValueFileWriter(TableCache& cache, std::shared_ptr<ValueFile> file,
                                 std::unique_ptr<WritableFile> output,
                                 uint64_t failed_directory_syncs)
    : directory_(cache.directory()),
      file_(std::move(file)),
      free_bytes_(directory_.FreeBytes()),
      failed_directory_syncs_(failed_directory_syncs),
      builder_(std::make_unique<ValueFileBuilder>(std::move(output), file_->origin(),
                                                  ValueFileId{RandomBits()})),
      counted_(cache.CountValueWriter()) {}

// Files get smaller as the disk fills. Once it is full, the garbage of the smallest can be
// collected in the room that the reserve leaves, and each collection makes room for a larger one.
bool ValueFileWriter::IsFull(uint64_t usual_bytes) const {
  constexpr uint64_t kLeastFullBytes = uint64_t{128} << 10;
  const MutexLock lock(mutex_);
  return builder_->record_bytes() >=
         std::clamp(std::min(usual_bytes, free_bytes_ / 8), kLeastFullBytes, kMaxValueFileBytes);
}

absl::Status ValueFileWriter::Sync() {
  const MutexLock sync_lock(sync_mutex_);
  const MutexLock lock(mutex_);
  return SyncOpenFile();
}

absl::Status ValueFileWriter::EndRecords() {
  const MutexLock lock(mutex_);
  if (!failure_.ok() || builder_ == nullptr || layout_.has_value()) return failure_;
  absl::StatusOr<ValueFileLayout> layout = builder_->Finish();
  is_synced_ = false;
  failure_ = layout.status();
  if (layout.ok()) layout_ = *std::move(layout);
  return failure_;
}

absl::Status ValueFileWriter::Finish() {
  SIFTDB_RETURN_IF_ERROR(EndRecords());
  const MutexLock sync_lock(sync_mutex_);
  const MutexLock lock(mutex_);
  SIFTDB_RETURN_IF_ERROR(SyncOpenFile());
  if (builder_ == nullptr) return absl::OkStatus();
  builder_.reset();
  counted_.reset();
  file_->SetFinished(*std::move(layout_));
  return absl::OkStatus();
}

absl::Status ValueFileWriter::SyncWhatWasWritten() {
  const MutexLock sync_lock(sync_mutex_);
  const MutexLock lock(mutex_);
  return SyncWith([&] { return directory_.SyncFile(file_->path().filename()); });
}

absl::Status ValueFileWriter::SyncOpenFile() {
  if (is_synced_ || !failure_.ok()) return failure_;
  WritableFile& file = builder_->file();
  file.StartSync();
  return SyncWith([&] { return file.AwaitSync(); });
}

absl::Status ValueFileWriter::SyncWith(absl::FunctionRef<absl::Status()> sync_contents) {
  if (std::exchange(is_synced_, true) || !sync_failure_.ok()) return sync_failure_;
  mutex_.Unlock();
  sync_failure_ = sync_contents();
  if (sync_failure_.ok() && !std::exchange(has_durable_name_, true))
    sync_failure_ = directory_.SyncShared(failed_directory_syncs_);
  mutex_.Lock();
  failure_.Update(sync_failure_);
  return sync_failure_;
}

absl::StatusOr<ValueRef> NewValueFiles::Add(std::string_view key, std::string_view value) {
  if (writer_ == nullptr || writer_->IsFull(file_bytes_)) {
    SIFTDB_RETURN_IF_ERROR(FinishFile());
    SIFTDB_ASSIGN_OR_RETURN(writer_, ValueFileWriter::Create(cache_));
  }
  return writer_->With([&](ValueFileBuilder& builder) { return builder.Add(key, value, codec_); });
}

absl::StatusOr<ValueFiles> NewValueFiles::Finish() {
  SIFTDB_RETURN_IF_ERROR(FinishFile());
  return std::exchange(finished_, {});
}

absl::Status NewValueFiles::FinishFile() {
  if (writer_ == nullptr) return absl::OkStatus();
  SIFTDB_RETURN_IF_ERROR(writer_->Finish());
  finished_.push_back(std::exchange(writer_, nullptr)->file());
  return absl::OkStatus();
}

}  // namespace siftdb::internal
