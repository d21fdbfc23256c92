// What a database takes from its surroundings. Tests give their own, so the engine has no hooks.

#ifndef SIFTDB_DB_ENGINE_ENVIRONMENT_H_
#define SIFTDB_DB_ENGINE_ENVIRONMENT_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <thread>

#include "db/catalog/manifest.h"
#include "siftdb/options.h"
#include "util/base/clock.h"
#include "util/fs/file_system.h"
#include "util/sync/executor.h"

namespace siftdb::internal {

// The file system and the clock must outlive the database and its iterators.
struct Environment {
  FileSystem* file_system = &PosixFileSystem();
  Clock* clock = &SystemClock();
  std::shared_ptr<Executor> executor = NewThreadPool();

  // How many flushes, and how many compactions, may run at once.
  int background_threads = std::max(2, static_cast<int>(std::thread::hardware_concurrency()));
  // Held back for when the disk is full.
  uint64_t disk_reserve_bytes = 0;
  uint64_t least_edit_log_bytes = Manifest::kLeastEditLogBytes;

  static Environment For(const Options& options) {
    constexpr uint64_t kReserveBytes = uint64_t{256} << 10;
    return {.file_system = &FileSystem::Of(options.file_system.get()),
            .disk_reserve_bytes = options.file_system == nullptr ? kReserveBytes : 0};
  }
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ENGINE_ENVIRONMENT_H_
