#include "siftdb/memory_file_system.h"

#include <atomic>
#include <cerrno>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "util/base/status.h"
#include "util/fs/file_system.h"
#include "util/fs/paths.h"

namespace siftdb {
namespace internal {
namespace {

struct MemoryFile {
  std::shared_mutex mutex;  // guards the bytes
  std::string bytes;
  std::atomic<bool> locked = false;
};

// What a name leads to: a file if `file` is set, and otherwise a directory.
struct MemoryNode {
  std::shared_ptr<MemoryFile> file;
  std::map<std::string, std::shared_ptr<MemoryNode>> children;
  bool removed = false;
};

class MemoryHandle final : public ReadableFile, public WritableFile {
 public:
  explicit MemoryHandle(std::shared_ptr<MemoryFile> file) : file_(std::move(file)) {}

  absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const override {
    const std::shared_lock lock(file_->mutex);
    if (offset >= file_->bytes.size()) return 0;
    return file_->bytes.copy(buffer.data(), buffer.size(), offset);
  }

  absl::StatusOr<uint64_t> Size() const override {
    const std::shared_lock lock(file_->mutex);
    return file_->bytes.size();
  }

  absl::Status Append(std::string_view head, std::string_view tail) override {
    const std::lock_guard lock(file_->mutex);
    file_->bytes.append(head).append(tail);
    return absl::OkStatus();
  }

  absl::Status AwaitSync() override { return absl::OkStatus(); }
  absl::Status Trim() override { return absl::OkStatus(); }

 private:
  const std::shared_ptr<MemoryFile> file_;
};

class MemoryLock final : public FileLock {
 public:
  explicit MemoryLock(std::shared_ptr<MemoryFile> file) : file_(std::move(file)) {}
  ~MemoryLock() override { file_->locked = false; }

 private:
  const std::shared_ptr<MemoryFile> file_;
};

class MemoryDirectory final : public Directory {
 public:
  MemoryDirectory(std::shared_ptr<std::mutex> names, std::shared_ptr<MemoryNode> node,
                  std::filesystem::path path)
      : names_(std::move(names)), node_(std::move(node)), path_(std::move(path)) {}

  const std::filesystem::path& path() const override { return path_; }

  absl::StatusOr<std::vector<std::string>> List() override {
    const std::lock_guard lock(*names_);
    std::vector<std::string> names;
    names.reserve(node_->children.size());
    for (const auto& [name, child] : node_->children) names.push_back(name);
    return names;
  }

  absl::StatusOr<bool> Has(const std::string& name) override {
    const std::lock_guard lock(*names_);
    return Find(name) != nullptr;
  }

  absl::StatusOr<std::unique_ptr<ReadableFile>> Open(const std::string& name, ReadMode) override {
    const std::lock_guard lock(*names_);
    SIFTDB_ASSIGN_OR_RETURN(auto file, FindFile(name));
    return std::make_unique<MemoryHandle>(std::move(file));
  }

  absl::StatusOr<std::unique_ptr<WritableFile>> Create(const std::string& name,
                                                       WriteMode) override {
    const std::lock_guard lock(*names_);
    auto file = std::make_shared<MemoryFile>();
    SIFTDB_RETURN_IF_ERROR(AddFile(name, file));
    return std::make_unique<MemoryHandle>(std::move(file));
  }

  absl::StatusOr<bool> Link(Directory& source, const std::string& source_name,
                            const std::string& name) override {
    const std::lock_guard lock(*names_);
    SIFTDB_ASSIGN_OR_RETURN(auto file, static_cast<MemoryDirectory&>(source).FindFile(source_name));
    SIFTDB_RETURN_IF_ERROR(AddFile(name, std::move(file)));
    return true;
  }

  absl::Status Rename(const std::string& from, const std::string& to) override {
    const std::lock_guard lock(*names_);
    if (const MemoryNode* old = Find(to); old != nullptr && !old->file) {
      return SystemError(EISDIR, "replace", path_ / to);
    }
    return Move(from, to);
  }

  absl::Status RenameToNew(const std::string& from, const std::string& to) override {
    const std::lock_guard lock(*names_);
    return Find(to) != nullptr ? NameTakenError(path_ / to) : Move(from, to);
  }

  absl::Status RemoveDirectory(const std::string& name) override {
    const std::lock_guard lock(*names_);
    MemoryNode* const child = Find(name);
    if (child == nullptr || child->file) return absl::OkStatus();
    if (!child->children.empty()) return NotEmptyError(path_ / name);
    child->removed = true;
    node_->children.erase(name);
    return absl::OkStatus();
  }

  absl::Status Remove(const std::string& name) override {
    const std::lock_guard lock(*names_);
    if (const MemoryNode* child = Find(name); child != nullptr && !child->file) {
      return SystemError(EISDIR, "remove", path_ / name);
    }
    node_->children.erase(name);
    return absl::OkStatus();
  }

  absl::Status Sync() override { return absl::OkStatus(); }

  absl::Status SyncFile(const std::string& /*name*/) override { return absl::OkStatus(); }
  absl::Status RewriteInPlace(const std::string& /*name*/) override { return absl::OkStatus(); }
  uint64_t FreeBytes() override { return ~uint64_t{0}; }

  absl::StatusOr<std::unique_ptr<FileLock>> Lock(const std::string& name) override {
    const std::lock_guard lock(*names_);
    if (Find(name) == nullptr) {
      SIFTDB_RETURN_IF_ERROR(AddFile(name, std::make_shared<MemoryFile>()));
    }
    SIFTDB_ASSIGN_OR_RETURN(auto file, FindFile(name));
    if (file->locked.exchange(true)) return LockedError(path_ / name);
    return std::make_unique<MemoryLock>(std::move(file));
  }

 private:
  // These need `names_`.
  MemoryNode* Find(const std::string& name) const {
    const auto child = node_->children.find(name);
    return child == node_->children.end() ? nullptr : child->second.get();
  }

  absl::StatusOr<std::shared_ptr<MemoryFile>> FindFile(const std::string& name) const {
    const MemoryNode* const child = Find(name);
    if (child != nullptr && child->file) return child->file;
    return SystemError(child == nullptr ? ENOENT : EISDIR, "open", path_ / name);
  }

  absl::Status AddFile(const std::string& name, std::shared_ptr<MemoryFile> file) {
    if (node_->removed) return SystemError(ENOENT, "create", path_ / name);
    if (Find(name) != nullptr) return SystemError(EEXIST, "create", path_ / name);
    (node_->children[name] = std::make_shared<MemoryNode>())->file = std::move(file);
    return absl::OkStatus();
  }

  absl::Status Move(const std::string& from, const std::string& to) {
    auto entry = node_->children.extract(from);
    if (entry.empty()) return SystemError(ENOENT, "rename", path_ / from);
    node_->children[to] = std::move(entry.mapped());
    return absl::OkStatus();
  }

  const std::shared_ptr<std::mutex> names_;
  const std::shared_ptr<MemoryNode> node_;
  const std::filesystem::path path_;
};

class MemoryTree final : public FileSystem {
 public:
  absl::StatusOr<std::shared_ptr<Directory>> OpenDirectory(
      const std::filesystem::path& path) override {
    SIFTDB_ASSIGN_OR_RETURN(auto node, Walk(path, Missing::kFail));
    return std::make_shared<MemoryDirectory>(names_, std::move(node), path);
  }

  absl::Status CreateDirectories(const std::filesystem::path& path) override {
    return Walk(path, Missing::kCreate).status();
  }

 private:
  enum class Missing { kFail, kCreate };

  absl::StatusOr<std::shared_ptr<MemoryNode>> Walk(const std::filesystem::path& path,
                                                   Missing missing) {
    if (path.empty()) return NotADirectoryError(path);
    const std::lock_guard lock(*names_);
    std::shared_ptr<MemoryNode> node = root_;
    for (const std::string& name : NamesFromRoot(path)) {
      if (missing == Missing::kCreate) node->children.emplace(name, std::make_shared<MemoryNode>());
      const auto child = node->children.find(name);
      if (child == node->children.end() || child->second->file) return NotADirectoryError(path);
      node = child->second;
    }
    return node;
  }

  // Guards every node. Shared, because open directories may outlive the tree.
  const std::shared_ptr<std::mutex> names_ = std::make_shared<std::mutex>();
  const std::shared_ptr<MemoryNode> root_ = std::make_shared<MemoryNode>();
};

}  // namespace

FileSystem& FileSystem::Of(const MemoryFileSystem* in_memory) {
  return in_memory != nullptr ? *in_memory->files_ : PosixFileSystem();
}

}  // namespace internal

MemoryFileSystem::MemoryFileSystem() : files_(std::make_shared<internal::MemoryTree>()) {}

}  // namespace siftdb
