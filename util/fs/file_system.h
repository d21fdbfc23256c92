// The engine's only way to reach a disk, so that tests can put a crashing or failing one in its
// place. It promises what POSIX does and no more: file contents are durable after the file's
// `Sync`, and a created, renamed or removed name after the directory's.
//
// Errors are made by `SystemError`, so they name the path, and a missing file is `DataLoss`.
//
// A forked child inherits no real file, directory or lock: it may only destroy its copies.

#ifndef SIFTDB_UTIL_FS_FILE_SYSTEM_H_
#define SIFTDB_UTIL_FS_FILE_SYSTEM_H_

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "siftdb/memory_file_system.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class ReadQueue;

struct BatchedRead {
  uint64_t offset = 0;
  std::span<char> buffer;
  bool done = false;  // all of the buffer has been filled
};

// Safe to share between threads. Stays readable after its name is removed.
class ReadableFile {
 public:
  virtual ~ReadableFile() = default;

  // Fills `buffer`, or as much of it as the file has. Returns the count.
  virtual absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const = 0;
  virtual absl::StatusOr<uint64_t> Size() const = 0;
  // Whether the kernel is known to fetch what follows a run of forward reads.
  virtual bool is_read_ahead() const { return false; }

  // Gets the device working on all of `reads`, and waits for none. They must stay in place until
  // the queue is destroyed. One that is not `done` by then is left to `ReadAt`, which then waits
  // less, or says what is wrong.
  virtual void StartReads(std::span<BatchedRead> /*reads*/, ReadQueue& /*queue*/) const {}
};

// For one thread at a time. After any failure, the only thing left to do is destroy it.
class WritableFile {
 public:
  virtual ~WritableFile() = default;

  // Appends `head`, then `tail`. On return they are with the kernel and outlive the process. A
  // failure may leave any part of them behind.
  virtual absl::Status Append(std::string_view head, std::string_view tail) = 0;

  // A hint: the next appends go on from so many bytes that another file took without a sync.
  virtual void ContinueBurst(uint64_t /*size_bytes*/) {}

  absl::Status Sync() {
    StartSync();
    return AwaitSync();
  }
  // Its two halves. One thread may be in the second while another appends or starts the next sync.
  virtual void StartSync() {}
  virtual absl::Status AwaitSync() = 0;

  // Makes an empty file take up so much of the disk without writing it. False if it may not have.
  virtual bool Allocate(uint64_t /*size_bytes*/) { return false; }

  // Gives back space reserved ahead of the appends, which until then reads as trailing zeros. A
  // file may have some if it is mapped or, in any mode, once it has been synced more than twice.
  // A `Sync` that follows adds none.
  virtual absl::Status Trim() = 0;
};

// Held until destroyed.
class FileLock {
 public:
  virtual ~FileLock() = default;
};

enum class ReadMode { kCached, kDirect };

enum class WriteMode {
  kPlain,
  kBulk,        // large appends that will all be synced: start writing them out at once
  kMapped,      // many small appends: may go through a mapping
  kMappedBulk,  // both
};

constexpr bool MayMap(WriteMode mode) {
  return mode == WriteMode::kMapped || mode == WriteMode::kMappedBulk;
}

// An open directory, which stays the same one if it is renamed. Safe to share between threads.
class Directory {
 public:
  virtual ~Directory() = default;

  // As it was when opened. Only for messages.
  virtual const std::filesystem::path& path() const = 0;

  virtual absl::StatusOr<std::vector<std::string>> List() = 0;
  // Whether the name is taken, by anything.
  virtual absl::StatusOr<bool> Has(const std::string& name) = 0;
  virtual absl::StatusOr<std::unique_ptr<ReadableFile>> Open(const std::string& name,
                                                             ReadMode mode) = 0;
  // Fails if the name is taken.
  virtual absl::StatusOr<std::unique_ptr<WritableFile>> Create(const std::string& name,
                                                               WriteMode mode) = 0;
  // Gives the file `source_name` of `source`, a directory of the same `FileSystem`, a second name
  // here, having synced its contents. False where that cannot be: on another device, or without
  // hard links.
  virtual absl::StatusOr<bool> Link(Directory& source, const std::string& source_name,
                                    const std::string& name) = 0;

  // Replaces `to` atomically.
  virtual absl::Status Rename(const std::string& from, const std::string& to) = 0;
  // Renames a file or a directory atomically. `AlreadyExists` if `to` is taken.
  virtual absl::Status RenameToNew(const std::string& from, const std::string& to) = 0;

  // OK if there is no such directory. One that is not empty stays, and is `FailedPrecondition`.
  virtual absl::Status RemoveDirectory(const std::string& name) = 0;

  // OK if there is no such file.
  virtual absl::Status Remove(const std::string& name) = 0;
  virtual absl::Status Sync() = 0;

  // Syncs the contents of a file that is not open, or whose last append has failed.
  virtual absl::Status SyncFile(const std::string& name) = 0;
  // Tells the writers here, in any process, that the caller will keep doing that to their files.
  // It lasts as long as the result, which may be null.
  virtual std::unique_ptr<FileLock> AnnounceSyncs() { return nullptr; }

  // Writes a file's bytes over themselves, so that its next sync covers them all, even those that a
  // failed sync has marked clean. Most file systems need no room for that.
  virtual absl::Status RewriteInPlace(const std::string& name) = 0;

  // How much more can be written. The most there is, if that is not known.
  virtual uint64_t FreeBytes() = 0;

  // Creates the file if needed. `Unavailable` while anyone, in any process, holds its lock.
  virtual absl::StatusOr<std::unique_ptr<FileLock>> Lock(const std::string& name) = 0;

  // `Sync`, for a directory that several writers share. No later sync saves the names that a failed
  // one has lost. So this fails too, in the same way, if any has failed since the caller took
  // `failed_syncs`, which it does before it creates its files.
  absl::Status SyncShared(std::optional<uint64_t> failed_before = std::nullopt);
  uint64_t failed_syncs() const { return failed_syncs_; }

 private:
  // Held across a sync, or another could succeed and look at the count before this one raises it.
  Mutex sync_mutex_{LockRank::kDirectorySync};
  absl::Status last_sync_failure_ ABSL_GUARDED_BY(sync_mutex_);
  std::atomic<uint64_t> failed_syncs_ = 0;
};

// For `RewriteInPlace`: where that needs room, a full disk must still open and take deletions.
inline absl::Status UnlessOutOfRoom(const absl::Status& rewritten) {
  return absl::IsResourceExhausted(rewritten) ? absl::OkStatus() : rewritten;
}

class FileSystem {
 public:
  // What a user's options ask for: the real one if `in_memory` is null. Its directories and files
  // keep working after it is gone.
  static FileSystem& Of(const MemoryFileSystem* in_memory);

  virtual ~FileSystem() = default;

  // `FailedPrecondition` if `path` is not a directory.
  virtual absl::StatusOr<std::shared_ptr<Directory>> OpenDirectory(
      const std::filesystem::path& path) = 0;

  // Makes `path` and its parents exist durably, also those that are there already. It needs no
  // rights above the first directory that it has to add to.
  virtual absl::Status CreateDirectories(const std::filesystem::path& path) = 0;

  // Whether the files of `directory` can be read in `mode`, as tried on its file `name`.
  // `InvalidArgument` where there are no direct reads.
  static absl::Status CheckReadMode(Directory& directory, const std::string& name, ReadMode mode);
};

// The real one.
FileSystem& PosixFileSystem();

absl::StatusOr<std::string> ReadAll(const ReadableFile& file);
absl::StatusOr<std::string> ReadWholeFile(Directory& directory, const std::string& name);

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FS_FILE_SYSTEM_H_
