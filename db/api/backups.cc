#include <cstddef>
#include <filesystem>
#include <optional>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/backup/backup.h"
#include "siftdb/backup.h"
#include "siftdb/progress.h"
#include "util/fs/file_system.h"

namespace siftdb {

using internal::FileSystem;

absl::StatusOr<std::vector<BackupInfo>> Backups::List() const {
  return internal::ListBackups(FileSystem::Of(file_system_.get()), directory_);
}

absl::Status Backups::Verify(std::optional<BackupId> id, const ProgressListener& listener) const {
  return internal::VerifyBackups(FileSystem::Of(file_system_.get()), directory_, id, listener);
}

absl::StatusOr<BackupInfo> Backups::Restore(const std::filesystem::path& path,
                                            std::optional<BackupId> id,
                                            const ProgressListener& listener) const {
  // An empty directory is renamed while it is filled, so that must be done to it and not to a link.
  std::error_code error;
  const bool is_there = file_system_ == nullptr && std::filesystem::is_empty(path, error);
  const std::filesystem::path real = is_there ? std::filesystem::canonical(path, error) : path;
  return internal::RestoreBackup(FileSystem::Of(file_system_.get()), directory_, id,
                                 error ? path : real, listener);
}

absl::Status Backups::Prune(size_t keep) const {
  return internal::PruneBackups(FileSystem::Of(file_system_.get()), directory_, keep);
}

}  // namespace siftdb
