#include "db/wal/value_log.h"

#include <iterator>
#include <vector>

#include "util/base/status.h"

namespace siftdb::internal {

std::shared_ptr<ValueFileWriter> ValueLog::WriterOf(FamilyId family) const {
  const MutexLock lock(mutex_);
  const auto [first, end] = writers_.equal_range(family);
  return first != end ? std::prev(end)->second.lock() : nullptr;
}

void ValueLog::Add(FamilyId family, const std::shared_ptr<ValueFileWriter>& writer) {
  const MutexLock lock(mutex_);
  writers_.emplace(family, writer);
}

// A writer is gone once its memtable has been flushed or its family dropped.
absl::Status ValueLog::ForEach(absl::Status (ValueFileWriter::*action)()) const {
  std::vector<std::weak_ptr<ValueFileWriter>> all;
  {
    const MutexLock lock(mutex_);
    for (const auto& [family, writer] : writers_) all.push_back(writer);
  }
  for (const std::weak_ptr<ValueFileWriter>& each : all) {
    if (const auto writer = each.lock()) SIFTDB_RETURN_IF_ERROR((*writer.*action)());
  }
  return absl::OkStatus();
}

}  // namespace siftdb::internal
