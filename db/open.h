// `DB::Open` in surroundings of the caller's choosing.

#ifndef SIFTDB_DB_OPEN_H_
#define SIFTDB_DB_OPEN_H_

#include <filesystem>
#include <memory>

#include "siftdb/db.h"
#include "util/base/clock.h"
#include "util/fs/file_system.h"
#include "util/sync/executor.h"

namespace siftdb::internal {

// The file system and the clock must outlive the database and its iterators.
struct Environment {
  FileSystem* file_system = &PosixFileSystem();
  Clock* clock = &SystemClock();
  std::shared_ptr<Executor> executor = NewThreadPool();
};

absl::StatusOr<std::unique_ptr<DB>> OpenDatabase(const std::filesystem::path& path,
                                                 const Options& options, Environment environment);

absl::StatusOr<Options> ReadStoredOptions(const std::filesystem::path& path,
                                          FileSystem& file_system, Options options = {});

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_OPEN_H_
