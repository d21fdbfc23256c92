#include "db/state/snapshot_list.h"

#include <algorithm>
#include <cstddef>
#include <iterator>

namespace siftdb::internal {

ReadPoint SnapshotList::Acquire() {
  // Read under the lock, or a job could miss a snapshot that is older than its inputs.
  const MutexLock lock(mutex_);
  const ReadPoint point = sequencer_.Present();
  points_.insert(point);
  times_.insert(point.time);
  return point;
}

void SnapshotList::Release(ReadPoint point) {
  if (fork_.in_child()) return;  // a thread that was not forked may hold the lock
  const MutexLock lock(mutex_);
  points_.erase(points_.find(point));
  times_.erase(times_.find(point.time));
}

bool SnapshotList::empty() const {
  const MutexLock lock(mutex_);
  return points_.empty();
}

WallTime SnapshotList::ExpiryTime() const {
  return sequencer_.has_deadlines() ? expiry_clock_.Now() : WallTime{};
}

std::vector<ReadPoint> SnapshotList::Readers(Sequence newest_input) const {
  const WallTime time = ExpiryTime();
  std::vector<ReadPoint> readers;
  const MutexLock lock(mutex_);
  std::ranges::unique_copy(points_, std::back_inserter(readers), {}, &ReadPoint::sequence);
  // An ingest is among the tables a moment before it is visible, and a snapshot taken in that
  // moment needs what it replaces.
  if (const Sequence visible = sequencer_.visible(); visible < newest_input)
    readers.push_back({visible, time});
  readers.push_back({kMaxSequence, time});
  for (size_t i = readers.size() - 1; i > 0; --i)
    readers[i - 1].time = std::min(readers[i - 1].time, readers[i].time);
  return readers;
}

ReadPoint SnapshotList::Horizon(Sequence newest_input) const {
  const WallTime time = ExpiryTime();
  const MutexLock lock(mutex_);
  const Sequence newest = std::min(newest_input, sequencer_.visible());
  if (points_.empty()) return {newest, time};
  return {std::min(newest, points_.begin()->sequence), std::min(time, *times_.begin())};
}

}  // namespace siftdb::internal
