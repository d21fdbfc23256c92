#include "util/fs/file_system.h"

#include "util/base/status.h"

namespace siftdb::internal {

absl::Status FileSystem::CheckReadMode(Directory& directory, const std::string& name,
                                       ReadMode mode) {
  SIFTDB_ASSIGN_OR_RETURN(const auto file, directory.Open(name, mode));
  // Some file systems accept the flag, and refuse the reads.
  char byte = 0;
  return file->ReadAt(0, {&byte, 1}).status();
}

absl::Status Directory::SyncShared(std::optional<uint64_t> failed_before) {
  const MutexLock lock(sync_mutex_);
  if (failed_before.value_or(failed_syncs_) != failed_syncs_) return last_sync_failure_;
  absl::Status synced = Sync();
  if (!synced.ok()) {
    last_sync_failure_ = synced;
    ++failed_syncs_;
  }
  return synced;
}

absl::StatusOr<std::string> ReadWholeFile(Directory& directory, const std::string& name) {
  SIFTDB_ASSIGN_OR_RETURN(const auto file, directory.Open(name, ReadMode::kCached));
  return ReadAll(*file);
}

absl::StatusOr<std::string> ReadAll(const ReadableFile& file) {
  SIFTDB_ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  std::string contents(size, '\0');
  SIFTDB_ASSIGN_OR_RETURN(const size_t count, file.ReadAt(0, contents));
  contents.resize(count);
  return contents;
}

}  // namespace siftdb::internal
