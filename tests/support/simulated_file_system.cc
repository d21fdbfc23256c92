#include "tests/support/simulated_file_system.h"

#include <stdexcept>
#include <utility>
#include <vector>

#include "tests/support/simulated_disk.h"
#include "util/base/status.h"
#include "util/fs/paths.h"

namespace siftdb::test {
namespace {

SimulatedDirectory::Entries NewDirectory(const std::string& name) {
  return {{name, {.directory = std::make_shared<SimulatedDirectory>()}}};
}

}  // namespace

SimulatedFileSystem::SimulatedFileSystem() : disk_(std::make_shared<SimulatedDisk>()) {}

absl::StatusOr<std::shared_ptr<internal::Directory>> SimulatedFileSystem::OpenDirectory(
    const std::filesystem::path& path) {
  std::shared_ptr<SimulatedDirectory> directory;
  SIFTDB_RETURN_IF_ERROR(disk_->Perform({IoKind::kOpenDirectory, path}, [&] {
    directory = disk_->Find(path).directory;
    return 0;
  }));
  if (!directory) return internal::NotADirectoryError(path);
  return NewDirectoryHandle(disk_, std::move(directory), path);
}

absl::Status SimulatedFileSystem::CreateDirectories(const std::filesystem::path& path) {
  std::vector<std::shared_ptr<SimulatedDirectory>> parents;
  std::shared_ptr<SimulatedDirectory> directory = disk_->root;
  SIFTDB_RETURN_IF_ERROR(disk_->Perform({IoKind::kCreateDirectories, path}, [&] {
    for (const std::string& name : internal::NamesFromRoot(path)) {
      if (!directory->Find(name)) directory->Change(NewDirectory(name));
      parents.push_back(directory);
      directory = directory->Find(name).directory;
      if (!directory) break;
    }
    return 0;
  }));
  if (!directory) return internal::NotADirectoryError(path);
  return disk_->Perform({IoKind::kCreateDirectories, path}, [&] {
    for (const auto& parent : parents) parent->Sync();
    return 0;
  });
}

SimulatedFileSystem SimulatedFileSystem::AfterKill() const {
  SimulatedFileSystem image;
  const std::lock_guard lock(disk_->mutex);
  *image.disk_->root = disk_->root->Clone();
  return image;
}

SimulatedFileSystem SimulatedFileSystem::AfterPowerLoss(uint64_t seed) const {
  return Survivors(seed);
}

SimulatedFileSystem SimulatedFileSystem::SyncedOnly() const { return Survivors(std::nullopt); }

SimulatedFileSystem SimulatedFileSystem::Survivors(std::optional<uint64_t> seed) const {
  Luck luck(seed);
  SimulatedFileSystem image;
  const std::lock_guard lock(disk_->mutex);
  *image.disk_->root = disk_->root->AfterPowerLoss(luck);
  return image;
}

void SimulatedFileSystem::Observe(std::function<void(const Io&)> observer) {
  const std::lock_guard lock(disk_->mutex);
  disk_->observer = observer ? std::make_shared<decltype(observer)>(std::move(observer)) : nullptr;
}

void SimulatedFileSystem::SetFault(std::optional<Fault> fault) {
  const std::lock_guard lock(disk_->mutex);
  disk_->fault = std::move(fault);
}

void SimulatedFileSystem::SetCapacity(std::optional<uint64_t> capacity_bytes) {
  const std::lock_guard lock(disk_->mutex);
  disk_->capacity_bytes = capacity_bytes;
}

void SimulatedFileSystem::ForbidLinks() {
  const std::lock_guard lock(disk_->mutex);
  disk_->can_link = false;
}

IoCounts SimulatedFileSystem::counts() const {
  const std::lock_guard lock(disk_->mutex);
  return disk_->counts;
}

uint64_t SimulatedFileSystem::UsedBytes() const {
  const std::lock_guard lock(disk_->mutex);
  return disk_->UsedBytes();
}

std::map<std::filesystem::path, std::string> SimulatedFileSystem::Files() const {
  std::map<std::filesystem::path, std::string> files;
  const std::lock_guard lock(disk_->mutex);
  disk_->ForEachFile([&](const std::filesystem::path& path, const SimulatedFile& file) {
    files[path] = file.contents();
  });
  return files;
}

bool SimulatedFileSystem::Exists(const std::filesystem::path& path) const {
  const std::lock_guard lock(disk_->mutex);
  return static_cast<bool>(disk_->Find(path));
}

std::string SimulatedFileSystem::ReadFile(const std::filesystem::path& path) const {
  const std::lock_guard lock(disk_->mutex);
  const std::shared_ptr<SimulatedFile> file = disk_->Find(path).file;
  if (!file) throw std::out_of_range(path.native() + " is not a file");
  return file->contents();
}

void SimulatedFileSystem::WriteFile(const std::filesystem::path& path, std::string contents) {
  const std::lock_guard lock(disk_->mutex);
  std::shared_ptr<SimulatedDirectory> directory = disk_->root;
  for (const std::string& name : internal::NamesFromRoot(path.parent_path())) {
    if (!directory->Find(name)) directory->ChangeDurably(NewDirectory(name));
    directory = directory->Find(name).directory;
  }
  std::shared_ptr<SimulatedFile> file = directory->Find(path.filename()).file;
  if (!file) file = std::make_shared<SimulatedFile>();
  *file = SimulatedFile(std::move(contents));
  directory->ChangeDurably({{path.filename(), {.file = file}}});
}

void SimulatedFileSystem::RemoveFile(const std::filesystem::path& path) {
  const std::lock_guard lock(disk_->mutex);
  disk_->Find(path.parent_path()).directory->ChangeDurably({{path.filename(), {}}});
}

}  // namespace siftdb::test
