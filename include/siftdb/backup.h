// A directory of backups, which `DB::Backup` adds to. They share the files that they have in
// common.
//
// Any thread may make any call. A backup or a pruning that fails or is killed leaves every other
// backup whole. Only one of those runs in a directory at a time; another is `Unavailable`.

#ifndef SIFTDB_BACKUP_H_
#define SIFTDB_BACKUP_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "siftdb/export.h"
#include "siftdb/progress.h"
#include "siftdb/sequence_number.h"

namespace siftdb {

class MemoryFileSystem;

// From 1, in the order in which they were made.
enum class BackupId : uint64_t {};

struct BackupInfo {
  BackupId id{};
  std::chrono::sys_time<std::chrono::milliseconds> time = {};
  SequenceNumber sequence{};  // of the last commit in it
  uint64_t files = 0;
  uint64_t size_bytes = 0;    // as restored
  uint64_t copied_bytes = 0;  // that it added to the directory
  absl::Status damage = {};   // to its list of files; only `id` is then known
};

// The calls are `FailedPrecondition` if there is no such directory of backups, or no such backup,
// and `DataLoss`, naming the file, for damage.
class SIFTDB_EXPORT Backups {
 public:
  explicit Backups(std::filesystem::path directory,
                   std::shared_ptr<MemoryFileSystem> file_system = nullptr)
      : directory_(std::move(directory)), file_system_(std::move(file_system)) {}

  // The oldest first.
  absl::StatusOr<std::vector<BackupInfo>> List() const;

  // Reads every file of that backup, or of all.
  absl::Status Verify(std::optional<BackupId> id = {}, const ProgressListener& listener = {}) const;

  // Makes a new database of that backup, or of the latest. It appears whole or not at all.
  // `AlreadyExists` if anything but an empty directory is at `path`.
  absl::StatusOr<BackupInfo> Restore(const std::filesystem::path& path,
                                     std::optional<BackupId> id = {},
                                     const ProgressListener& listener = {}) const;

  // Removes all but the last `keep`, which is at least 1, and the files that only those needed.
  // `DataLoss`, and nothing goes, if one that would stay lacks a file, or the latest has damage
  // that one which would go has not.
  absl::Status Prune(size_t keep) const;

 private:
  std::filesystem::path directory_;
  std::shared_ptr<MemoryFileSystem> file_system_;
};

}  // namespace siftdb

#endif  // SIFTDB_BACKUP_H_
