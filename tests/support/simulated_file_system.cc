#include "tests/support/simulated_file_system.h"

#include <utility>

#include "tests/support/simulated_disk.h"
#include "util/status.h"

namespace siftdb::test {

SimulatedFileSystem::SimulatedFileSystem() : disk_(std::make_shared<SimulatedDisk>()) {}

absl::StatusOr<std::shared_ptr<internal::Directory>> SimulatedFileSystem::OpenDirectory(
    const std::filesystem::path& path) {
  bool exists = false;
  SIFTDB_RETURN_IF_ERROR(disk_->Perform({IoKind::kOpenDirectory, path}, [&] {
    exists = disk_->directories.contains(path);
    return 0;
  }));
  if (!exists) return absl::FailedPreconditionError(path.string() + " is not a directory");
  return NewDirectoryHandle(disk_, path);
}

absl::Status SimulatedFileSystem::CreateDirectories(const std::filesystem::path& path) {
  return disk_->Perform({IoKind::kCreateDirectories, path}, [&] {
    std::filesystem::path ancestor;
    for (const auto& part : path) disk_->directories.try_emplace(ancestor /= part);
    return 0;
  });
}

SimulatedFileSystem SimulatedFileSystem::AfterKill() const {
  SimulatedFileSystem image;
  const std::lock_guard lock(disk_->mutex);
  for (const auto& [path, directory] : disk_->directories) {
    image.disk_->directories.emplace(path, directory.Clone());
  }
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
  for (const auto& [path, directory] : disk_->directories) {
    image.disk_->directories.emplace(path, directory.AfterPowerLoss(luck));
  }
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
  for (const auto& [path, directory] : disk_->directories) {
    for (const auto& [name, file] : directory.entries()) files[path / name] = file->contents();
  }
  return files;
}

std::string SimulatedFileSystem::ReadFile(const std::filesystem::path& path) const {
  const std::lock_guard lock(disk_->mutex);
  return disk_->directories.at(path.parent_path()).entries().at(path.filename())->contents();
}

void SimulatedFileSystem::WriteFile(const std::filesystem::path& path, std::string contents) {
  const std::lock_guard lock(disk_->mutex);
  SimulatedDirectory& directory = disk_->directories[path.parent_path()];
  std::shared_ptr<SimulatedFile> file = directory.Find(path.filename());
  if (!file) file = std::make_shared<SimulatedFile>();
  *file = SimulatedFile(std::move(contents));
  directory.ChangeDurably({{path.filename(), file}});
}

void SimulatedFileSystem::RemoveFile(const std::filesystem::path& path) {
  const std::lock_guard lock(disk_->mutex);
  disk_->directories.at(path.parent_path()).ChangeDurably({{path.filename(), nullptr}});
}

}  // namespace siftdb::test
