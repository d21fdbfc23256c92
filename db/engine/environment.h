// What a database takes from its surroundings. Tests give their own, so the engine has no hooks.

#ifndef SIFTDB_DB_ENGINE_ENVIRONMENT_H_
#define SIFTDB_DB_ENGINE_ENVIRONMENT_H_

#include <algorithm>
#include <cstdint>
#include <memory>

#include "db/catalog/manifest.h"
#include "siftdb/options.h"
#include "util/base/clock.h"
#include "util/base/process.h"
#include "util/cache/memory_ledger.h"
#include "util/fs/file_system.h"
#include "util/sync/executor.h"

namespace siftdb::internal {

// The file system and the clock must outlive the database and its iterators.
struct Environment {
  static constexpr int kLeastBackgroundThreads = 2;

  FileSystem* file_system = &PosixFileSystem();
  Clock* clock = &SystemClock();
  std::shared_ptr<Executor> executor = NewThreadPool();

  // How many flushes, and how many compactions, may run at once.
  int background_threads = kLeastBackgroundThreads;
  // How many tables `Open` may read at once.
  int opening_threads = 1;
  // Held back for when the disk is full.
  uint64_t disk_reserve_bytes = 0;
  uint64_t least_edit_log_bytes = Manifest::kLeastEditLogBytes;
  // How many bytes can be written in the time that one more sync takes.
  uint64_t bytes_per_sync = 0;

  static Environment For(const Options& options, size_t cores = CoresOfThisThread()) {
    constexpr uint64_t kReserveBytes = uint64_t{256} << 10;
    constexpr uint64_t kBytesPerSync = uint64_t{64} << 10;
    constexpr int kOpeningThreads = 8;  // however few the cores, as they may wait for the disk
    const bool is_on_disk = options.file_system == nullptr;
    const MemoryBudget* const budget = options.memory_budget.get();
    const size_t jobs =
        budget != nullptr ? std::min(cores, MemoryLedger::Of(*budget)->jobs_that_fit()) : cores;
    return {.file_system = &FileSystem::Of(options.file_system.get()),
            .background_threads = std::max(kLeastBackgroundThreads, static_cast<int>(jobs)),
            .opening_threads = is_on_disk ? kOpeningThreads : 1,
            .disk_reserve_bytes = is_on_disk ? kReserveBytes : 0,
            .bytes_per_sync = is_on_disk ? kBytesPerSync : 0};
  }
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ENGINE_ENVIRONMENT_H_
