#include "db/tree/timeline.h"

#include <algorithm>
#include <iterator>

namespace siftdb::internal {

std::vector<Sequence> Timeline::Snapshots() const {
  std::vector<Sequence> distinct;
  const MutexLock lock(mutex_);
  std::unique_copy(snapshots_.begin(), snapshots_.end(), std::back_inserter(distinct));
  return distinct;
}

SnapshotPin::SnapshotPin(std::shared_ptr<Timeline> timeline) : timeline_(std::move(timeline)) {
  // Read under the lock, or a job could miss a snapshot that is older than its inputs.
  const MutexLock lock(timeline_->mutex_);
  sequence_ = timeline_->visible();
  timeline_->snapshots_.insert(timeline_->snapshots_.end(), sequence_);
}

SnapshotPin::~SnapshotPin() {
  const MutexLock lock(timeline_->mutex_);
  timeline_->snapshots_.erase(timeline_->snapshots_.find(sequence_));
}

}  // namespace siftdb::internal
