#include "db/feed/unsynced_files.h"

#include <algorithm>

#include "util/base/coding.h"

namespace siftdb::internal {

void UnsyncedFiles::NoteRecord(const WalMetadata& wal, const WalRecord& record,
                               uint64_t end_offset) {
  if (wal.number != wal_.number) {
    // The next log counts only if this one has its full length.
    if (wal_.number != FileNumber{}) files_.emplace(FileKind::kWal, wal_.number);
    last_commit_end_ = 0;
  }
  wal_ = wal;
  // The writer syncs a log only after its values and all the logs before it.
  const bool is_sealed = wal.final_size_bytes.has_value();
  if (is_sealed || record.synced_bytes >= std::max<uint64_t>(last_commit_end_, 1)) files_.clear();
  if (is_sealed || record.type > WalRecordType::kBatch) return;
  files_.emplace(FileKind::kWal, wal.number);
  last_commit_end_ = end_offset;
}

void UnsyncedFiles::NoteValue(const ValueRef& ref) {
  if (!wal_.final_size_bytes.has_value())
    files_.emplace(FileKind::kValues, FileNumber{Raw(ref.address.origin)});
}

absl::Status UnsyncedFiles::Sync() {
  if (announcement_ == nullptr && !files_.empty()) announcement_ = directory_.AnnounceSyncs();
  bool has_new_names = false;
  for (const auto& [kind, number] : std::exchange(files_, {})) {
    absl::Status synced = directory_.SyncFile(FileName{kind, number, database_}.ToString());
    // One that is gone has been flushed.
    if (!synced.ok() && !absl::IsDataLoss(synced)) return synced;
    has_new_names |= kind == FileKind::kValues;
  }
  return has_new_names ? directory_.SyncShared() : absl::OkStatus();
}

}  // namespace siftdb::internal
