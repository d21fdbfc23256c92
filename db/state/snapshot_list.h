// The read points that snapshots hold, whose answers no flush or compaction may change. Safe to
// share between threads. Snapshots keep the list alive, and may only release themselves once the
// database is gone.

#ifndef SIFTDB_DB_STATE_SNAPSHOT_LIST_H_
#define SIFTDB_DB_STATE_SNAPSHOT_LIST_H_

#include <set>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "db/state/expiry_clock.h"
#include "db/state/sequencer.h"
#include "util/base/clock.h"
#include "util/base/process.h"
#include "util/kv/entry.h"
#include "util/sync/lock_order.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class SnapshotList {
 public:
  SnapshotList(const Sequencer& sequencer, const ExpiryClock& expiry_clock)
      : sequencer_(sequencer), expiry_clock_(expiry_clock) {}

  ReadPoint Acquire();
  void Release(ReadPoint point);
  bool empty() const;

  // For a job that has chosen inputs up to `newest_input`: every point that they can still be read
  // at, ascending, and last one that stands for all later readers. Each time is the earliest by
  // which that reader or a later one may judge expiry.
  std::vector<ReadPoint> Readers(Sequence newest_input) const;

  // The first of those.
  ReadPoint Horizon(Sequence newest_input) const;

  // The time by which expired data may be destroyed, were there no snapshots.
  WallTime ExpiryTime() const;

 private:
  const Sequencer& sequencer_;
  const ExpiryClock& expiry_clock_;
  const ForkDetector fork_;
  mutable Mutex mutex_{LockRank::kSnapshots};
  std::multiset<ReadPoint> points_ ABSL_GUARDED_BY(mutex_);
  std::multiset<WallTime> times_ ABSL_GUARDED_BY(mutex_);  // the clock may go back between two
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_STATE_SNAPSHOT_LIST_H_
