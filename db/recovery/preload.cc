#include "db/recovery/preload.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <future>
#include <memory>

#include "absl/functional/function_ref.h"
#include "db/format/manifest_edit.h"
#include "util/sync/beside.h"
#include "util/sync/executor.h"

namespace siftdb::internal {
namespace {

// Fewer tiny tables are open before a thread has started.
constexpr size_t kLeastTablesPerThread = 4;

// Whether `succeeds` does for every number below `count`. The threads end with the call, as a
// read-only database keeps none. If one cannot start, the caller does its share.
bool AllSucceed(size_t count, size_t threads, absl::FunctionRef<bool(size_t)> succeeds) {
  std::atomic<size_t> next = 0;
  std::atomic<bool> has_failed = false;
  const auto work = [&] {
    for (size_t i = next++; i < count && !has_failed; i = next++) {
      if (!succeeds(i)) has_failed = true;
    }
  };
  const std::shared_ptr<Executor> pool = NewThreadPool();
  std::vector<std::future<void>> others(threads - 1);
  for (std::future<void>& other : others) other = RunBeside(*pool, work);
  work();
  for (std::future<void>& other : others) other.get();
  return !has_failed;
}

}  // namespace

std::vector<TableRef> PreloadTables(TableCache& tables, const ManifestState& manifest,
                                    int most_threads) {
  std::vector<const FileMetadata*> listed;
  for (const auto& [id, family] : manifest.families) {
    for (const auto& [number, table] : family.tables)
      if (table.level != kRangeTombstoneLevel) listed.push_back(&table);
  }
  const size_t threads = std::min<size_t>(most_threads, listed.size() / kLeastTablesPerThread);
  if (threads < 2) return {};

  std::vector<TableRef> opened(listed.size());
  const auto open = [&](size_t i) {
    return (opened[i] = tables.Open(*listed[i]).value_or(nullptr)) != nullptr;
  };
  if (!AllSucceed(listed.size(), threads, open)) return opened;

  // If the memory budget cannot take them all, their order matters.
  int64_t room_bytes = tables.ledger().filter_room_bytes();
  for (const TableRef& table : opened)
    room_bytes -= static_cast<int64_t>(table->table().filters_bytes());
  const auto load_filters = [&](size_t i) { return opened[i]->handle()->TryFilters().ok(); };
  if (room_bytes >= 0) AllSucceed(opened.size(), threads, load_filters);
  return opened;
}

}  // namespace siftdb::internal
