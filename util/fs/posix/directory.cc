#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <limits>

#include <cstdio>

#include "util/fs/paths.h"
#include "util/fs/posix/files.h"

namespace siftdb::internal {
namespace {

// `flock`, because an `fcntl` lock lets a second open in the same process through, and is lost when
// the process closes any descriptor of the file, as in copying the directory.
class PosixFileLock final : public FileLock {
 public:
  explicit PosixFileLock(Descriptor descriptor) : descriptor_(std::move(descriptor)) {}

  // Closing is not enough: a child that has only just been started still shares the lock.
  ~PosixFileLock() override { flock(descriptor_.number(), LOCK_UN); }

 private:
  const Descriptor descriptor_;
};

// `EPERM` is for a directory, a file of another owner, or a file system without hard links.
bool MeansNoLink(int error) {
  return error == EXDEV || error == EPERM || error == EMLINK || error == EOPNOTSUPP ||
         error == ENOSYS;
}

// An announcement is a shared lock on the directory, which keeps nobody out.
bool AreSyncsAnnounced(const Descriptor& directory) {
  struct flock probe {};
  probe.l_type = F_WRLCK;
  return fcntl(directory.number(), F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}

class PosixDirectory final : public Directory {
 public:
  explicit PosixDirectory(Descriptor descriptor)
      : shared_descriptor_(std::make_shared<Descriptor>(std::move(descriptor))) {}

  const std::filesystem::path& path() const override { return descriptor_.path(); }

  absl::StatusOr<std::vector<std::string>> List() override {
    dirent** entries = nullptr;
    const int count = scandirat(descriptor_.number(), ".", &entries, nullptr, nullptr);
    if (count < 0) return descriptor_.Error("list");
    std::vector<std::string> names;
    for (dirent* entry : std::span(entries, count)) {
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
      free(entry);
    }
    free(entries);
    return names;
  }

  absl::StatusOr<bool> Has(const std::string& name) override {
    struct stat facts {};
    if (fstatat(descriptor_.number(), name.c_str(), &facts, AT_SYMLINK_NOFOLLOW) == 0) return true;
    return errno == ENOENT ? absl::StatusOr<bool>(false) : ChildError("stat", name);
  }

  absl::StatusOr<std::unique_ptr<ReadableFile>> Open(const std::string& name,
                                                     ReadMode mode) override {
    // Without O_NONBLOCK, a pipe under one of our names would hang the caller.
    const int flags = O_RDONLY | O_NONBLOCK | (mode == ReadMode::kDirect ? O_DIRECT : 0);
    auto file = OpenChild(name, flags);
    if (file.ok()) return NewPosixReadableFile(*std::move(file), mode);
    if (mode != ReadMode::kDirect || errno != EINVAL) return file.status();
    return absl::InvalidArgumentError("direct_reads is set, but the file system of " +
                                      path().native() + " does not support O_DIRECT");
  }

  absl::StatusOr<std::unique_ptr<WritableFile>> Create(const std::string& name,
                                                       WriteMode mode) override {
    SIFTDB_ASSIGN_OR_RETURN(Descriptor file, OpenChild(name, O_RDWR | O_CREAT | O_EXCL));
    return NewPosixWritableFile(std::move(file), mode, [directory = shared_descriptor_] {
      return AreSyncsAnnounced(*directory);
    });
  }

  absl::StatusOr<bool> Link(Directory& source, const std::string& source_name,
                            const std::string& name) override {
    auto& origin = static_cast<PosixDirectory&>(source);
    SIFTDB_RETURN_IF_ERROR(origin.SyncFile(source_name));
    if (linkat(origin.descriptor_.number(), source_name.c_str(), descriptor_.number(), name.c_str(),
               AT_SYMLINK_FOLLOW) == 0) {
      return true;
    }
    if (MeansNoLink(errno)) return false;
    return errno == ENOENT ? origin.ChildError("link", source_name) : ChildError("create", name);
  }

  absl::Status Rename(const std::string& from, const std::string& to) override {
    const int directory = descriptor_.number();
    if (renameat(directory, from.c_str(), directory, to.c_str()) == 0) return absl::OkStatus();
    return ChildError("rename", from);
  }

  absl::Status RenameToNew(const std::string& from, const std::string& to) override {
    const int directory = descriptor_.number();
    if (renameat2(directory, from.c_str(), directory, to.c_str(), RENAME_NOREPLACE) == 0) {
      return absl::OkStatus();
    }
    if (errno == EINVAL || errno == ENOSYS) return RenameToNewPortably(from, to);
    return errno == EEXIST ? NameTakenError(path() / to) : ChildError("rename", from);
  }

  absl::Status RemoveDirectory(const std::string& name) override {
    if (unlinkat(descriptor_.number(), name.c_str(), AT_REMOVEDIR) == 0 || errno == ENOENT ||
        errno == ENOTDIR) {
      return absl::OkStatus();
    }
    if (errno == ENOTEMPTY || errno == EEXIST) return NotEmptyError(path() / name);
    return ChildError("remove", name);
  }

  absl::Status Remove(const std::string& name) override {
    if (unlinkat(descriptor_.number(), name.c_str(), 0) == 0 || errno == ENOENT) {
      return absl::OkStatus();
    }
    return ChildError("remove", name);
  }

  absl::Status SyncFile(const std::string& name) override {
    SIFTDB_ASSIGN_OR_RETURN(const Descriptor file, OpenChild(name, O_RDONLY | O_NONBLOCK));
    // EINVAL is from a file system that has nothing to sync, such as a read-only image. EROFS is
    // from one that has failed.
    const bool synced =
        Uninterrupted([&] { return fdatasync(file.number()); }) == 0 || errno == EINVAL;
    return synced ? absl::OkStatus() : file.Error("sync");
  }

  std::unique_ptr<FileLock> AnnounceSyncs() override {
    absl::StatusOr<Descriptor> again = OpenChild(".", O_RDONLY | O_DIRECTORY);
    struct flock shared {};
    shared.l_type = F_RDLCK;
    if (!again.ok() || fcntl(again->number(), F_OFD_SETLK, &shared) != 0) return nullptr;
    return std::make_unique<PosixFileLock>(*std::move(again));
  }

  absl::Status RewriteInPlace(const std::string& name) override {
    SIFTDB_ASSIGN_OR_RETURN(const Descriptor file, OpenChild(name, O_RDWR | O_NONBLOCK));
    std::string piece(size_t{1} << 20, '\0');
    for (off_t offset = 0;;) {
      const ssize_t got =
          Uninterrupted([&] { return pread(file.number(), piece.data(), piece.size(), offset); });
      if (got <= 0) return got == 0 ? absl::OkStatus() : file.Error("read");
      const ssize_t put =
          Uninterrupted([&] { return pwrite(file.number(), piece.data(), got, offset); });
      if (put < 0) return file.Error("write");
      offset += put;
    }
  }

  uint64_t FreeBytes() override {
    struct statvfs space = {};
    if (fstatvfs(descriptor_.number(), &space) != 0 || space.f_blocks == 0)
      return std::numeric_limits<uint64_t>::max();
    // Root has more than others, but not what ext4 keeps for itself: 2% of the device, which is
    // larger than `f_blocks`, up to 4096 blocks.
    const uint64_t kept = std::min<uint64_t>({space.f_blocks / 40, 4096, space.f_bfree});
    const uint64_t for_root = geteuid() == 0 ? space.f_bfree - kept : 0;
    return std::max<uint64_t>(space.f_bavail, for_root) * space.f_frsize;
  }

  absl::Status Sync() override {
    if (Uninterrupted([&] { return fsync(descriptor_.number()); }) == 0) return absl::OkStatus();
    return descriptor_.Error("sync");
  }

  absl::StatusOr<std::unique_ptr<FileLock>> Lock(const std::string& name) override {
    for (;;) {
      SIFTDB_ASSIGN_OR_RETURN(Descriptor file, OpenChild(name, O_RDWR | O_CREAT));
      if (flock(file.number(), LOCK_EX | LOCK_NB) != 0) {
        return errno == EWOULDBLOCK ? LockedError(file.path()) : file.Error("lock");
      }
      // The last holder may have removed the file, and a lock on that one keeps nobody out.
      SIFTDB_ASSIGN_OR_RETURN(const bool current, IsNamed(file, name));
      if (current) return std::make_unique<PosixFileLock>(std::move(file));
    }
  }

 private:
  // For file systems without `RENAME_NOREPLACE`, such as NFS. A link never replaces. What cannot be
  // linked is checked and then renamed, and if it is a directory, the most that it can replace is
  // an empty one made in between.
  absl::Status RenameToNewPortably(const std::string& from, const std::string& to) {
    const int directory = descriptor_.number();
    if (linkat(directory, from.c_str(), directory, to.c_str(), 0) == 0) return Remove(from);
    if (errno != EEXIST && !MeansNoLink(errno)) return ChildError("rename", from);
    SIFTDB_ASSIGN_OR_RETURN(const bool is_taken, Has(to));
    return is_taken ? NameTakenError(path() / to) : Rename(from, to);
  }

  absl::StatusOr<bool> IsNamed(const Descriptor& file, const std::string& name) const {
    struct stat opened {};
    struct stat named {};
    if (fstat(file.number(), &opened) != 0) return file.Error("stat");
    if (fstatat(descriptor_.number(), name.c_str(), &named, 0) != 0) {
      return errno == ENOENT ? absl::StatusOr<bool>(false) : file.Error("stat");
    }
    return opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
  }

  absl::StatusOr<Descriptor> OpenChild(const std::string& name, int flags) const {
    return Descriptor::Open(descriptor_.number(), name, flags, path() / name);
  }

  absl::Status ChildError(std::string_view action, const std::string& name) const {
    const int error = errno;
    return SystemError(error, action, path() / name);
  }

  const std::shared_ptr<const Descriptor> shared_descriptor_;  // with the files that it creates
  const Descriptor& descriptor_ = *shared_descriptor_;
};

class RealFileSystem final : public FileSystem {
 public:
  absl::StatusOr<std::shared_ptr<Directory>> OpenDirectory(
      const std::filesystem::path& path) override {
    auto directory = Descriptor::Open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY, path);
    if (directory.ok()) return std::make_shared<PosixDirectory>(*std::move(directory));
    if (errno != ENOENT && errno != ENOTDIR) return directory.status();
    return absl::FailedPreconditionError(directory.status().message());
  }

  absl::Status CreateDirectories(const std::filesystem::path& path) override {
    std::filesystem::path parent = ".";
    for (const std::filesystem::path& part : path) {
      const std::filesystem::path child = parent / part;
      const bool made = mkdir(child.c_str(), 0777) == 0;
      if (!made && errno != EEXIST) {
        const bool obstructed = errno == ENOTDIR || errno == ENOENT;
        absl::Status error = SystemError(errno, "create", child);
        return obstructed ? absl::FailedPreconditionError(error.message()) : error;
      }
      SIFTDB_RETURN_IF_ERROR(made ? SyncNewName(parent, child) : SyncOldName(parent));
      parent = child;
    }
    return absl::OkStatus();
  }

 private:
  static absl::Status SyncDirectory(const std::filesystem::path& path, int (*sync)(int)) {
    SIFTDB_ASSIGN_OR_RETURN(const Descriptor directory,
                            Descriptor::Open(AT_FDCWD, path, O_RDONLY | O_DIRECTORY, path));
    // EINVAL is from a file system that has nothing to sync, such as an automounter's.
    if (Uninterrupted([&] { return sync(directory.number()); }) != 0 && errno != EINVAL)
      return directory.Error("sync");
    return absl::OkStatus();
  }

  // A parent that takes new names but may not be read is synced with its whole file system.
  static absl::Status SyncNewName(const std::filesystem::path& parent,
                                  const std::filesystem::path& child) {
    const absl::Status synced = SyncDirectory(parent, fsync);
    return absl::IsPermissionDenied(synced) ? SyncDirectory(child, syncfs) : synced;
  }

  // An earlier attempt may have made the name and died before its sync, but not in a parent that is
  // closed to this process. `access` knows of permissions, and only `open` of a sandbox.
  static absl::Status SyncOldName(const std::filesystem::path& parent) {
    if (access(parent.c_str(), R_OK | W_OK) != 0) return absl::OkStatus();
    const absl::Status synced = SyncDirectory(parent, fsync);
    return absl::IsPermissionDenied(synced) ? absl::OkStatus() : synced;
  }
};

}  // namespace

FileSystem& PosixFileSystem() {
  // Never destroyed: a database in a static variable may close after this file's statics would.
  static FileSystem& file_system = *new RealFileSystem;
  return file_system;
}

}  // namespace siftdb::internal
