// Making, checking and restoring backups. The calls mean what their namesakes in the public headers
// do.
//
// A backup is a checkpoint whose files go into a `BackupDirectory`. A writer flushes first, so that
// what was in memory is in tables which the next backup can share.

#ifndef SIFTDB_DB_BACKUP_BACKUP_H_
#define SIFTDB_DB_BACKUP_BACKUP_H_

#include <cstddef>
#include <filesystem>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/backup/backup_directory.h"
#include "db/engine/engine.h"
#include "siftdb/backup.h"
#include "siftdb/progress.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

absl::StatusOr<BackupInfo> CreateBackup(Engine& engine, const std::filesystem::path& directory,
                                        const ProgressListener& listener);

absl::StatusOr<std::vector<BackupInfo>> ListBackups(FileSystem& file_system,
                                                    const std::filesystem::path& directory);

absl::Status VerifyBackups(FileSystem& file_system, const std::filesystem::path& directory,
                           std::optional<BackupId> id, const ProgressListener& listener);

absl::StatusOr<BackupInfo> RestoreBackup(FileSystem& file_system,
                                         const std::filesystem::path& directory,
                                         std::optional<BackupId> id,
                                         const std::filesystem::path& path,
                                         const ProgressListener& listener);

absl::Status PruneBackups(FileSystem& file_system, const std::filesystem::path& directory,
                          size_t keep);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_BACKUP_BACKUP_H_
