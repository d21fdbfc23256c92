#include "db/tree/timeline.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace siftdb::internal {

WallTime Timeline::Now() const {
  const WallTime now = clock_.WallNow();
  WallTime latest = latest_time_.load();
  while (latest < now && !latest_time_.compare_exchange_weak(latest, now)) {
  }
  return std::max(latest, now);
}

std::vector<Moment> Timeline::Readers() const {
  std::vector<Moment> moments;
  const MutexLock lock(mutex_);
  std::ranges::unique_copy(snapshots_, std::back_inserter(moments), {}, &Moment::sequence);
  moments.push_back({kMaxSequence, Present().time});
  return moments;
}

SnapshotPin::SnapshotPin(std::shared_ptr<Timeline> timeline, std::optional<FamilyViews> views)
    : timeline_(std::move(timeline)), views_(std::move(views)) {
  // Read under the lock, or a job could miss a snapshot that is older than its inputs.
  const MutexLock lock(timeline_->mutex_);
  moment_ = timeline_->Present();
  timeline_->snapshots_.insert(timeline_->snapshots_.end(), moment_);
}

SnapshotPin::~SnapshotPin() {
  const MutexLock lock(timeline_->mutex_);
  timeline_->snapshots_.erase(timeline_->snapshots_.find(moment_));
}

}  // namespace siftdb::internal
