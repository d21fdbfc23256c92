#include "tests/support/simulated_disk.h"

#include <algorithm>
#include <array>
#include <limits>
#include <string_view>
#include <utility>

#include "util/base/status.h"
#include "util/fs/paths.h"
#include "util/sync/lock_order.h"

namespace siftdb::test {
namespace {

std::string_view ActionName(IoKind kind) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"open directory", "list", "open", "read", "measure", "create directory", "lock", "create",
       "append to", "finish appending to", "trim", "sync", "link", "rename", "remove",
       "remove directory", "sync directory"});
  static_assert(kNames.size() == static_cast<size_t>(IoKind::kSyncDirectory) + 1);
  return kNames[static_cast<size_t>(kind)];
}

void VisitFiles(const SimulatedDirectory& directory, const std::filesystem::path& path,
                absl::FunctionRef<void(const std::filesystem::path&, const SimulatedFile&)> visit) {
  for (const auto& [name, node] : directory.entries()) {
    if (node.file) visit(path / name, *node.file);
    if (node.directory) VisitFiles(*node.directory, path / name, visit);
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Io& io) {
  return out << ActionName(io.kind) << " " << io.path.native();
}

absl::Status SimulatedDisk::Perform(const Io& io, absl::FunctionRef<int()> action) {
  std::unique_lock lock(mutex);
  if (const auto current = observer) {
    lock.unlock();
    // It stands for another thread or process, whose locks have no order against this thread's.
    const uint32_t held = std::exchange(internal::held_lock_ranks, 0);
    (*current)(io);
    internal::held_lock_ranks = held;
    lock.lock();
  }
  if (io.kind == IoKind::kRead) ++counts.reads;
  if (IsChange(io)) ++counts.changes;
  const int injected = InjectedError(io);
  const int error_number = injected != 0 ? injected : action();
  if (error_number == 0) return absl::OkStatus();
  if (injected != 0 || error_number == ENOSPC) ++counts.faults;
  return internal::SystemError(error_number, ActionName(io.kind), io.path);
}

int SimulatedDisk::InjectedError(const Io& io) {
  if (!fault || !fault->matches(io)) return 0;
  if (fault->skip > 0) {
    --fault->skip;
    return 0;
  }
  const int error_number = fault->error_number;
  if (!fault->persistent) fault.reset();
  return error_number;
}

SimulatedNode SimulatedDisk::Find(const std::filesystem::path& path) const {
  if (path.empty()) return {};
  SimulatedNode node = {.directory = root};
  for (const std::string& name : internal::NamesFromRoot(path)) {
    node = node.directory ? node.directory->Find(name) : SimulatedNode{};
  }
  return node;
}

void SimulatedDisk::ForEachFile(
    absl::FunctionRef<void(const std::filesystem::path&, const SimulatedFile&)> visit) const {
  VisitFiles(*root, "/", visit);
}

uint64_t SimulatedDisk::UsedBytes() const {
  uint64_t used_bytes = 0;
  std::set<const SimulatedFile*> seen;
  ForEachFile([&](const std::filesystem::path&, const SimulatedFile& file) {
    if (seen.insert(&file).second) used_bytes += file.contents().size();
  });
  return used_bytes;
}

uint64_t SimulatedDisk::FreeBytes() const {
  if (!capacity_bytes) return std::numeric_limits<uint64_t>::max();
  return *capacity_bytes - std::min(*capacity_bytes, UsedBytes());
}

}  // namespace siftdb::test
