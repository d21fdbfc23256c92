// The state behind a `SimulatedFileSystem`, and the gate that each of its I/Os passes.

#ifndef SIFTDB_TESTS_SUPPORT_SIMULATED_DISK_H_
#define SIFTDB_TESTS_SUPPORT_SIMULATED_DISK_H_

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "tests/support/simulated_directory.h"
#include "tests/support/simulated_file_system.h"

namespace siftdb::test {

struct SimulatedDisk {
  // Shows `io` to the observer, then runs `action` under the mutex unless the fault strikes.
  // `action` returns an `errno` value, or 0.
  absl::Status Perform(const Io& io, absl::FunctionRef<int()> action);

  // These need the mutex.
  SimulatedNode Find(const std::filesystem::path& path) const;
  void ForEachFile(
      absl::FunctionRef<void(const std::filesystem::path&, const SimulatedFile&)> visit) const;
  uint64_t UsedBytes() const;
  uint64_t FreeBytes() const;
  int InjectedError(const Io& io);

  std::mutex mutex;  // guards all below, and the files
  const std::shared_ptr<SimulatedDirectory> root = std::make_shared<SimulatedDirectory>();
  std::set<std::shared_ptr<SimulatedFile>> locks;
  bool can_link = true;
  std::shared_ptr<std::function<void(const Io&)>> observer;
  std::optional<Fault> fault;
  std::optional<uint64_t> capacity_bytes;
  IoCounts counts;
};

// The engine's view of `directory`.
std::shared_ptr<internal::Directory> NewDirectoryHandle(
    std::shared_ptr<SimulatedDisk> disk, std::shared_ptr<SimulatedDirectory> directory,
    std::filesystem::path path);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_SIMULATED_DISK_H_
