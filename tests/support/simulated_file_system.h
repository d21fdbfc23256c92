// A file system in memory that keeps POSIX's promises and no others. In a power loss:
//
//   - unsynced data survives in part and out of order, and a file may be shorter than its last
//     append or longer than its last trim;
//   - each unsynced create, link, rename and remove, of a file or a directory, survives or not,
//     independently of the others;
//   - what a failed sync should have saved counts as unsynced for ever, though it stays readable.
//
// A crash is a copy, so the original runs on and one run can be crashed at every I/O:
//
//   files.Observe([&](const Io&) { Check(files.AfterPowerLoss(++seed)); });
//
// Safe to share between threads. The root is the working directory.

#ifndef SIFTDB_TESTS_SUPPORT_SIMULATED_FILE_SYSTEM_H_
#define SIFTDB_TESTS_SUPPORT_SIMULATED_FILE_SYSTEM_H_

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <ostream>
#include <string>

#include "util/fs/file_system.h"

namespace siftdb::test {

enum class IoKind {
  kOpenDirectory,
  kList,
  kOpen,
  kRead,
  kSize,
  // The rest may change what a crash leaves.
  kCreateDirectories,  // twice in each call: to make them, and to sync their parents
  kLock,
  kCreate,
  // An append is two I/Os, so that a crash or a fault can come in the middle of it.
  kStartAppend,
  kFinishAppend,
  kTrim,
  kSyncFile,
  kLink,
  kRename,
  kRemove,
  kRemoveDirectory,
  kSyncDirectory,
};

struct Io {
  IoKind kind;
  std::filesystem::path path;
};

inline bool IsChange(const Io& io) { return io.kind >= IoKind::kCreateDirectories; }
std::ostream& operator<<(std::ostream& out, const Io& io);

struct Fault {
  // Which I/Os count, and can fail. It must not use the file system.
  std::function<bool(const Io&)> matches = [](const Io&) { return true; };
  uint64_t skip = 0;        // how many succeed first
  bool persistent = false;  // whether all later ones fail too
  int error_number = EIO;
};

struct IoCounts {
  uint64_t reads = 0;
  uint64_t changes = 0;
  uint64_t faults = 0;         // injected, or for lack of space
  uint64_t retried_syncs = 0;  // of a file whose sync had failed
  uint64_t open_files = 0;     // readable and writable, now
  uint64_t peak_open_files = 0;
};

struct SimulatedDisk;

class SimulatedFileSystem final : public internal::FileSystem {
 public:
  SimulatedFileSystem();
  SimulatedFileSystem(SimulatedFileSystem&&) = default;
  SimulatedFileSystem& operator=(SimulatedFileSystem&&) = default;

  absl::StatusOr<std::shared_ptr<internal::Directory>> OpenDirectory(
      const std::filesystem::path& path) override;
  absl::Status CreateDirectories(const std::filesystem::path& path) override;

  // What the next process would find. The copies have no locks, observer, fault or capacity.
  SimulatedFileSystem AfterKill() const;  // everything, with the unsynced still unsynced
  SimulatedFileSystem AfterPowerLoss(uint64_t seed) const;
  SimulatedFileSystem SyncedOnly() const;  // the power loss that spares nothing

  // Calls `observer` before each I/O, in its thread and with no lock held. Null ends that.
  void Observe(std::function<void(const Io&)> observer);
  // Replaces any earlier fault. `nullopt` heals the disk.
  void SetFault(std::optional<Fault> fault);
  // With this many bytes in named files, appends and creates fail with `ENOSPC`.
  void SetCapacity(std::optional<uint64_t> capacity_bytes);
  // From now on `Link` declines, as if each directory were on a device of its own.
  void ForbidLinks();

  IoCounts counts() const;
  uint64_t UsedBytes() const;

  // A test's own access, which is durable at once and is not observed, counted or failed. Open
  // files see an overwrite. Reading a file that is not there throws.
  std::map<std::filesystem::path, std::string> Files() const;
  bool Exists(const std::filesystem::path& path) const;
  std::string ReadFile(const std::filesystem::path& path) const;
  void WriteFile(const std::filesystem::path& path, std::string contents);
  void RemoveFile(const std::filesystem::path& path);

 private:
  SimulatedFileSystem Survivors(std::optional<uint64_t> seed) const;

  std::shared_ptr<SimulatedDisk> disk_;  // shared with the open files and directories
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_SIMULATED_FILE_SYSTEM_H_
