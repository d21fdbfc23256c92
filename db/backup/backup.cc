#include "db/backup/backup.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "db/backup/backup_list.h"
#include "db/engine/checkpoint.h"
#include "db/engine/families.h"
#include "db/files/file_copy.h"
#include "db/files/output_path.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

using Access = BackupDirectory::Access;

// Makes a `PieceListener` of a user's.
struct ProgressMeter {
  const ProgressListener& listener;
  mutable Progress progress = {};

  absl::Status operator()(uint64_t bytes) const {
    progress.done_bytes += bytes;
    progress.total_bytes = std::max(progress.total_bytes, progress.done_bytes);
    return listener == nullptr || listener(progress)
               ? absl::OkStatus()
               : absl::CancelledError("the call was cancelled");
  }
};

absl::StatusOr<BackupInfo> AddBackup(Engine& engine, BackupDirectory& backups,
                                     const ProgressListener& listener) {
  BackupList list{.time = engine.clock().WallNow()};
  std::vector<FileSource> files;
  const auto share = [&](const FileSource& file) {
    files.push_back(file);
    return absl::OkStatus();
  };
  SIFTDB_ASSIGN_OR_RETURN(const std::shared_ptr<Directory> scratch, backups.NewScratch());
  SIFTDB_ASSIGN_OR_RETURN(list.sequence, FillCheckpoint(engine, scratch, share));

  const ProgressMeter meter{listener};
  for (const FileSource& file : files) meter.progress.total_bytes += file.size_bytes;
  // Each is let go once it is copied, so that a compaction can free it.
  for (FileSource& file : files)
    SIFTDB_RETURN_IF_ERROR(backups.AddFile(std::exchange(file, {}), list, meter));
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<std::string> names, scratch->List());
  for (const std::string& name : names) {
    SIFTDB_ASSIGN_OR_RETURN(const FileSource file, FileSource::Open(*scratch, name));
    SIFTDB_RETURN_IF_ERROR(backups.AddFile(file, list, meter));
  }
  SIFTDB_RETURN_IF_ERROR(backups.AddList(list));
  return list.Summary();
}

}  // namespace

absl::StatusOr<BackupInfo> CreateBackup(Engine& engine, const std::filesystem::path& directory,
                                        const ProgressListener& listener) {
  SIFTDB_RETURN_IF_ERROR(engine.CheckOpen());
  SIFTDB_ASSIGN_OR_RETURN(BackupDirectory backups,
                          BackupDirectory::Open(engine.file_system(), directory, Access::kCreate));
  // A database that cannot be written, as on a full disk, is all the more in need of a backup.
  Flush(engine, engine.families().all()).IgnoreError();
  absl::StatusOr<BackupInfo> made = AddBackup(engine, backups, listener);
  // What a failed backup has copied gives the next attempt a start, unless it is in the way, or no
  // later sync would save its name.
  const bool sweeps =
      made.ok() || absl::IsResourceExhausted(made.status()) || backups.has_failed_to_sync();
  (sweeps ? backups.RemoveUnusedFiles() : backups.RemoveScratch()).IgnoreError();
  return made;
}

absl::StatusOr<std::vector<BackupInfo>> ListBackups(FileSystem& file_system,
                                                    const std::filesystem::path& directory) {
  SIFTDB_ASSIGN_OR_RETURN(const BackupDirectory backups,
                          BackupDirectory::Open(file_system, directory, Access::kRead));
  std::vector<BackupInfo> all;
  for (const BackupId id : backups.ids()) {
    const absl::StatusOr<BackupList> list = backups.ReadList(id);
    if (absl::IsFailedPrecondition(list.status())) continue;  // pruned meanwhile
    if (!list.ok() && !absl::IsDataLoss(list.status())) return list.status();
    all.push_back(list.ok() ? list->Summary() : BackupInfo{.id = id, .damage = list.status()});
  }
  return all;
}

absl::Status VerifyBackups(FileSystem& file_system, const std::filesystem::path& directory,
                           std::optional<BackupId> id, const ProgressListener& listener) {
  SIFTDB_ASSIGN_OR_RETURN(const BackupDirectory backups,
                          BackupDirectory::Open(file_system, directory, Access::kRead));
  SIFTDB_RETURN_IF_ERROR(backups.ReadList(id).status());
  const ProgressMeter meter{listener};
  const auto is_pruned_unasked = [&](const absl::Status& outcome) {
    return !id.has_value() && absl::IsFailedPrecondition(outcome);
  };
  // With the last backup that needs each.
  std::map<std::string, std::pair<BackedUpFile, BackupId>> distinct;
  for (const BackupId each : id.has_value() ? std::set{*id} : backups.ids()) {
    const absl::StatusOr<BackupList> list = backups.ReadList(each);
    if (is_pruned_unasked(list.status())) continue;
    SIFTDB_RETURN_IF_ERROR(list.status());
    for (const BackedUpFile& file : list->files) {
      if (distinct.insert_or_assign(file.content.ToString(), std::pair(file, each)).second)
        meter.progress.total_bytes += file.size_bytes;
    }
  }
  for (const auto& [name, needed] : distinct) {
    const auto& [file, user] = needed;
    const absl::Status read = backups.UnlessPruned(user, backups.ReadFile(file, nullptr, meter));
    if (!is_pruned_unasked(read)) SIFTDB_RETURN_IF_ERROR(read);
  }
  return absl::OkStatus();
}

absl::StatusOr<BackupInfo> RestoreBackup(FileSystem& file_system,
                                         const std::filesystem::path& directory,
                                         std::optional<BackupId> id,
                                         const std::filesystem::path& path,
                                         const ProgressListener& listener) {
  SIFTDB_ASSIGN_OR_RETURN(const BackupDirectory backups,
                          BackupDirectory::Open(file_system, directory, Access::kRead));
  SIFTDB_ASSIGN_OR_RETURN(const BackupList list, backups.ReadList(id));
  const ProgressMeter meter{listener, {.total_bytes = list.Summary().size_bytes}};
  const auto fill = [&](const std::shared_ptr<Directory>& database) {
    for (const BackedUpFile& file : list.files)
      SIFTDB_RETURN_IF_ERROR(backups.ReadFile(file, database.get(), meter));
    return database->Sync();
  };
  SIFTDB_RETURN_IF_ERROR(
      backups.UnlessPruned(list.id, MakeWholeDirectory(file_system, path, IfEmpty::kFill, fill)));
  return list.Summary();
}

absl::Status PruneBackups(FileSystem& file_system, const std::filesystem::path& directory,
                          size_t keep) {
  if (keep == 0) return absl::InvalidArgumentError("at least one backup must be kept");
  SIFTDB_ASSIGN_OR_RETURN(BackupDirectory backups,
                          BackupDirectory::Open(file_system, directory, Access::kChange));
  return backups.RemoveAllButLast(keep);
}

}  // namespace siftdb::internal
