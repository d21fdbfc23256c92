// Finds, locks and recovers the database at a path, or creates one, as the options say.

#ifndef SIFTDB_DB_RECOVERY_OPEN_DIRECTORY_H_
#define SIFTDB_DB_RECOVERY_OPEN_DIRECTORY_H_

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "db/format/manifest_state.h"
#include "db/recovery/recovery.h"
#include "siftdb/options.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

struct OpenedDatabase {
  Recovered recovered;
  std::unique_ptr<FileLock> lock;  // null if it is read-only
  bool is_new = false;
};

// Up to `threads` read its tables.
absl::StatusOr<OpenedDatabase> OpenDirectory(FileSystem& file_system,
                                             const std::filesystem::path& path,
                                             const Options& options, int threads);

// The manifest at `path`. `FailedPrecondition` if there is no database.
absl::StatusOr<ManifestState> ReadManifestAt(FileSystem& file_system,
                                             const std::filesystem::path& path);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_OPEN_DIRECTORY_H_
