// A directory of backups: a list for each, and the files of all of them, named by their contents.
// For one thread at a time.
//
// A file gets its name only when it is whole, synced and checked, and a list only after all of its
// files. Removing goes the other way round. So no crash leaves a list without its files.

#ifndef SIFTDB_DB_BACKUP_BACKUP_DIRECTORY_H_
#define SIFTDB_DB_BACKUP_BACKUP_DIRECTORY_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/backup/backup_list.h"
#include "db/files/file_copy.h"
#include "siftdb/backup.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

class BackupDirectory {
 public:
  enum class Access {
    kRead,
    kChange,  // takes the lock
    kCreate,  // the same, and an empty or missing directory will do
  };

  static absl::StatusOr<BackupDirectory> Open(FileSystem& file_system,
                                              const std::filesystem::path& path, Access access);

  // Oldest first.
  const std::set<BackupId>& ids() const { return ids_; }

  // The latest, without `id`.
  absl::StatusOr<BackupList> ReadList(std::optional<BackupId> id) const;

  // The outcome of a read of that backup. What looks like damage is `FailedPrecondition` if the
  // backup has been removed since `Open`, also in `ReadList`.
  absl::Status UnlessPruned(BackupId id, absl::Status outcome) const;

  // Checks it against its hash as it goes, and copies it too, given `destination`.
  absl::Status ReadFile(const BackedUpFile& file, Directory* destination,
                        PieceListener listener) const;

  // The rest need the lock.

  // Copies the file unless it is here already, and adds it to `list`.
  absl::Status AddFile(const FileSource& file, BackupList& list, PieceListener listener);
  // Gives it its id, and makes it a backup, durably.
  absl::Status AddList(BackupList& list);
  absl::Status RemoveAllButLast(size_t count);
  // Those that no list names.
  absl::Status RemoveUnusedFiles();

  // An empty directory in this one, for files that are yet to be added.
  absl::StatusOr<std::shared_ptr<Directory>> NewScratch();
  absl::Status RemoveScratch();

  // Between copying files and listing them.
  bool has_failed_to_sync() const { return directory_->failed_syncs() > 0; }

 private:
  BackupDirectory(FileSystem& file_system, std::shared_ptr<Directory> directory)
      : file_system_(&file_system), directory_(std::move(directory)) {}

  absl::Status Survey(Access access);
  bool Has(const ContentName& name, uint64_t size_bytes) const;
  // Of that backup and the later ones, by their sizes and their ends.
  absl::Status CheckFilesFrom(BackupId first) const;
  // Reads the files whose damage would leave a backup before `first_kept` better than the latest.
  absl::Status CheckLatestAgainstOlder(BackupId first_kept) const;
  absl::StatusOr<ContentHash> CopyAndCheck(const FileSource& file, PieceListener listener);

  FileSystem* file_system_;
  std::shared_ptr<Directory> directory_;
  std::unique_ptr<FileLock> lock_;
  std::set<BackupId> ids_;
  std::multimap<TailHash, ContentName> contents_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_BACKUP_BACKUP_DIRECTORY_H_
