// The open files, locks and directories of a `SimulatedFileSystem`.

#include <algorithm>
#include <utility>

#include "tests/support/simulated_disk.h"
#include "util/base/status.h"
#include "util/fs/paths.h"

namespace siftdb::test {
namespace {

// Counts as an open file for as long as it lives.
class SimulatedDescriptor {
 public:
  SimulatedDescriptor(std::shared_ptr<SimulatedDisk> disk, std::filesystem::path path,
                      std::shared_ptr<SimulatedFile> file)
      : disk_(std::move(disk)), path_(std::move(path)), file_(std::move(file)) {
    const std::lock_guard lock(disk_->mutex);
    IoCounts& counts = disk_->counts;
    counts.peak_open_files = std::max(counts.peak_open_files, ++counts.open_files);
  }
  SimulatedDescriptor(const SimulatedDescriptor&) = delete;
  SimulatedDescriptor& operator=(const SimulatedDescriptor&) = delete;
  ~SimulatedDescriptor() {
    const std::lock_guard lock(disk_->mutex);
    --disk_->counts.open_files;
  }

 protected:
  absl::Status Perform(IoKind kind, absl::FunctionRef<int()> action) const {
    return disk_->Perform({kind, path_}, action);
  }

  const std::shared_ptr<SimulatedDisk> disk_;
  const std::filesystem::path path_;
  const std::shared_ptr<SimulatedFile> file_;
};

class SimulatedReader final : public internal::ReadableFile, SimulatedDescriptor {
 public:
  using SimulatedDescriptor::SimulatedDescriptor;

  absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const override {
    size_t count = 0;
    SIFTDB_RETURN_IF_ERROR(Perform(IoKind::kRead, [&] {
      const std::string& contents = file_->contents();
      if (offset < contents.size()) count = contents.copy(buffer.data(), buffer.size(), offset);
      return 0;
    }));
    return count;
  }

  absl::StatusOr<uint64_t> Size() const override {
    uint64_t size_bytes = 0;
    SIFTDB_RETURN_IF_ERROR(Perform(IoKind::kSize, [&] {
      size_bytes = file_->contents().size();
      return 0;
    }));
    return size_bytes;
  }
};

class SimulatedWriter final : public internal::WritableFile, SimulatedDescriptor {
 public:
  SimulatedWriter(std::shared_ptr<SimulatedDisk> disk, std::filesystem::path path,
                  std::shared_ptr<SimulatedFile> file, internal::WriteMode mode)
      : SimulatedDescriptor(std::move(disk), std::move(path), std::move(file)), mode_(mode) {}

  absl::Status Append(std::string_view head, std::string_view tail) override {
    const std::string bytes = std::string(head).append(tail);
    // Tears early and late in turn, the same way in every run.
    const size_t tear = bytes.size() * (++appends_ * 7 % 16) / 16;
    SIFTDB_RETURN_IF_ERROR(Write(IoKind::kStartAppend, std::string_view(bytes).substr(0, tear)));
    return Write(IoKind::kFinishAppend, std::string_view(bytes).substr(tear));
  }

  void StartSync() override {
    const std::lock_guard lock(disk_->mutex);
    started_bytes_ = file_->written_bytes();
  }

  absl::Status AwaitSync() override {
    absl::Status status = Perform(IoKind::kSyncFile, [&] {
      file_->SyncUpTo(started_bytes_);
      ++syncs_;
      return 0;
    });
    const std::lock_guard lock(disk_->mutex);
    if (sync_failed_) ++disk_->counts.retried_syncs;
    if (!status.ok()) {
      file_->FailSync();
      sync_failed_ = true;
    }
    return status;
  }

  absl::Status Trim() override {
    return Perform(IoKind::kTrim, [&] {
      file_->Trim();
      return 0;
    });
  }

 private:
  static constexpr size_t kReserveBytes = 4096;

  absl::Status Write(IoKind kind, std::string_view bytes) {
    return Perform(kind, [&] {
      const size_t end = file_->written_bytes() + bytes.size();
      const size_t size = file_->contents().size();
      const size_t growth = end - std::min(end, size);
      const uint64_t free_bytes = disk_->FreeBytes();
      if (growth > free_bytes) {
        file_->Append(bytes.substr(0, bytes.size() - (growth - free_bytes)));
        return ENOSPC;
      }
      // A file starts to reserve space once it has shown that it is in use.
      const bool is_mapped = MayMap(mode_) && appends_ > 2;
      const size_t ahead = is_mapped ? kReserveBytes : std::min(end, kReserveBytes);
      if ((is_mapped || syncs_ > 2) && growth > 0 && growth + ahead <= free_bytes)
        file_->Reserve(end + ahead);
      file_->Append(bytes);
      return 0;
    });
  }

  const internal::WriteMode mode_;
  size_t appends_ = 0;
  size_t syncs_ = 0;
  size_t started_bytes_ = 0;  // when the last sync started
  bool sync_failed_ = false;
};

class SimulatedLock final : public internal::FileLock {
 public:
  SimulatedLock(std::shared_ptr<SimulatedDisk> disk, std::shared_ptr<SimulatedFile> file)
      : disk_(std::move(disk)), file_(std::move(file)) {}
  ~SimulatedLock() override {
    const std::lock_guard lock(disk_->mutex);
    disk_->locks.erase(file_);
  }

 private:
  const std::shared_ptr<SimulatedDisk> disk_;
  const std::shared_ptr<SimulatedFile> file_;
};

class DirectoryHandle final : public internal::Directory {
 public:
  DirectoryHandle(std::shared_ptr<SimulatedDisk> disk,
                  std::shared_ptr<SimulatedDirectory> directory, std::filesystem::path path)
      : disk_(std::move(disk)), directory_(std::move(directory)), path_(std::move(path)) {}

  const std::filesystem::path& path() const override { return path_; }

  absl::StatusOr<std::vector<std::string>> List() override {
    std::vector<std::string> names;
    SIFTDB_RETURN_IF_ERROR(disk_->Perform({IoKind::kList, path_}, [&] {
      for (const auto& [name, node] : directory_->entries()) names.push_back(name);
      return 0;
    }));
    return names;
  }

  absl::StatusOr<bool> Has(const std::string& name) override {
    bool taken = false;
    SIFTDB_RETURN_IF_ERROR(disk_->Perform({IoKind::kOpen, path_ / name}, [&] {
      taken = static_cast<bool>(directory_->Find(name));
      return 0;
    }));
    return taken;
  }

  absl::StatusOr<std::unique_ptr<internal::ReadableFile>> Open(const std::string& name,
                                                               internal::ReadMode) override {
    std::shared_ptr<SimulatedFile> file;
    SIFTDB_RETURN_IF_ERROR(
        disk_->Perform({IoKind::kOpen, path_ / name}, [&] { return FindFile(name, file); }));
    return std::make_unique<SimulatedReader>(disk_, path_ / name, std::move(file));
  }

  absl::StatusOr<std::unique_ptr<internal::WritableFile>> Create(
      const std::string& name, internal::WriteMode mode) override {
    auto file = std::make_shared<SimulatedFile>();
    SIFTDB_RETURN_IF_ERROR(
        disk_->Perform({IoKind::kCreate, path_ / name}, [&] { return Add(name, file); }));
    return std::make_unique<SimulatedWriter>(disk_, path_ / name, std::move(file), mode);
  }

  absl::StatusOr<bool> Link(Directory& source, const std::string& source_name,
                            const std::string& name) override {
    std::shared_ptr<SimulatedFile> file;
    SIFTDB_RETURN_IF_ERROR(disk_->Perform({IoKind::kLink, path_ / name}, [&] {
      if (!disk_->can_link) return 0;
      const int error = static_cast<DirectoryHandle&>(source).FindFile(source_name, file);
      if (error != 0) return error;
      file->Sync();
      return Add(name, file);
    }));
    return file != nullptr;
  }

  absl::Status Rename(const std::string& from, const std::string& to) override {
    return disk_->Perform({IoKind::kRename, path_ / from},
                          [&] { return directory_->Find(to).directory ? EISDIR : Move(from, to); });
  }

  absl::Status RenameToNew(const std::string& from, const std::string& to) override {
    bool taken = false;
    SIFTDB_RETURN_IF_ERROR(disk_->Perform({IoKind::kRename, path_ / from}, [&] {
      taken = static_cast<bool>(directory_->Find(to));
      return taken ? 0 : Move(from, to);
    }));
    return taken ? internal::NameTakenError(path_ / to) : absl::OkStatus();
  }

  absl::Status RemoveDirectory(const std::string& name) override {
    bool occupied = false;
    SIFTDB_RETURN_IF_ERROR(disk_->Perform({IoKind::kRemoveDirectory, path_ / name}, [&] {
      const std::shared_ptr<SimulatedDirectory> child = directory_->Find(name).directory;
      occupied = child && !child->entries().empty();
      if (child && !occupied) {
        child->MarkRemoved();
        directory_->Change({{name, {}}});
      }
      return 0;
    }));
    return occupied ? internal::NotEmptyError(path_ / name) : absl::OkStatus();
  }

  absl::Status Remove(const std::string& name) override {
    return disk_->Perform({IoKind::kRemove, path_ / name}, [&] {
      const SimulatedNode node = directory_->Find(name);
      if (node.file) directory_->Change({{name, {}}});
      return node.directory ? EISDIR : 0;
    });
  }

  absl::Status Sync() override {
    absl::Status status = disk_->Perform({IoKind::kSyncDirectory, path_}, [&] {
      directory_->Sync();
      return 0;
    });
    const std::lock_guard lock(disk_->mutex);
    if (!status.ok()) directory_->FailSync();
    return status;
  }

  absl::Status SyncFile(const std::string& name) override {
    std::shared_ptr<SimulatedFile> file;
    absl::Status status = disk_->Perform({IoKind::kSyncFile, path_ / name}, [&] {
      const int error = FindFile(name, file);
      if (error == 0) file->Sync();
      return error;
    });
    const std::lock_guard lock(disk_->mutex);
    if (!status.ok() && FindFile(name, file) == 0) file->FailSync();
    return status;
  }

  absl::Status RewriteInPlace(const std::string& name) override {
    return disk_->Perform({IoKind::kFinishAppend, path_ / name}, [&] {
      std::shared_ptr<SimulatedFile> file;
      const int error = FindFile(name, file);
      if (error == 0) file->Rewrite();
      return error;
    });
  }

  uint64_t FreeBytes() override {
    const std::lock_guard lock(disk_->mutex);
    const uint64_t capacity = disk_->capacity_bytes.value_or(~uint64_t{0});
    return disk_->capacity_bytes ? capacity - std::min(capacity, disk_->UsedBytes()) : capacity;
  }

  absl::StatusOr<std::unique_ptr<internal::FileLock>> Lock(const std::string& name) override {
    auto file = std::make_shared<SimulatedFile>();
    bool acquired = false;
    SIFTDB_RETURN_IF_ERROR(disk_->Perform({IoKind::kLock, path_ / name}, [&] {
      const int error = directory_->Find(name) ? FindFile(name, file) : Add(name, file);
      acquired = error == 0 && disk_->locks.insert(file).second;
      return error;
    }));
    if (!acquired) return internal::LockedError(path_ / name);
    return std::make_unique<SimulatedLock>(disk_, std::move(file));
  }

 private:
  // These need the disk's mutex, and return an `errno` value or 0.
  int FindFile(const std::string& name, std::shared_ptr<SimulatedFile>& file) const {
    const SimulatedNode node = directory_->Find(name);
    file = node.file;
    if (node.directory) return EISDIR;
    return file ? 0 : ENOENT;
  }

  int Add(const std::string& name, std::shared_ptr<SimulatedFile> file) {
    if (directory_->removed()) return ENOENT;
    if (directory_->Find(name)) return EEXIST;
    if (disk_->FreeBytes() == 0) return ENOSPC;
    directory_->Change({{name, {.file = std::move(file)}}});
    return 0;
  }

  int Move(const std::string& from, const std::string& to) {
    const SimulatedNode node = directory_->Find(from);
    if (!node) return ENOENT;
    if (from != to) directory_->Change({{from, {}}, {to, node}});
    return 0;
  }

  const std::shared_ptr<SimulatedDisk> disk_;
  const std::shared_ptr<SimulatedDirectory> directory_;
  const std::filesystem::path path_;
};

}  // namespace

std::shared_ptr<internal::Directory> NewDirectoryHandle(
    std::shared_ptr<SimulatedDisk> disk, std::shared_ptr<SimulatedDirectory> directory,
    std::filesystem::path path) {
  return std::make_shared<DirectoryHandle>(std::move(disk), std::move(directory), std::move(path));
}

}  // namespace siftdb::test
