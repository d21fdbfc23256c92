// How far history has come, and which earlier moments snapshots still need. Safe to share between
// threads; snapshots keep it alive.

#ifndef SIFTDB_DB_TREE_TIMELINE_H_
#define SIFTDB_DB_TREE_TIMELINE_H_

#include <atomic>
#include <memory>
#include <set>
#include <vector>

#include "siftdb/snapshot.h"
#include "util/aligned_buffer.h"
#include "util/entry.h"
#include "util/mutex.h"

namespace siftdb::internal {

class Timeline {
 public:
  explicit Timeline(Sequence visible) : visible_(visible) {}

  // Readers ignore later entries, which is what makes a batch appear all at once.
  Sequence visible() const { return visible_.load(std::memory_order_acquire); }
  // For the one thread that is writing.
  void MakeVisible(Sequence last) { visible_.store(last, std::memory_order_release); }

  // Ascending. A job asks after choosing its inputs: any later snapshot sees all of those.
  std::vector<Sequence> Snapshots() const;

 private:
  friend class SnapshotPin;

  alignas(kCacheLineBytes) std::atomic<Sequence> visible_;
  alignas(kCacheLineBytes) mutable Mutex mutex_;
  std::multiset<Sequence> snapshots_ ABSL_GUARDED_BY(mutex_);
};

// Holds the present moment of a timeline.
class SnapshotPin {
 public:
  explicit SnapshotPin(std::shared_ptr<Timeline> timeline);
  SnapshotPin(const SnapshotPin&) = delete;
  SnapshotPin& operator=(const SnapshotPin&) = delete;
  ~SnapshotPin();

  // Null if the snapshot is empty, or of another timeline.
  static const SnapshotPin* Of(const Snapshot& snapshot, const Timeline& timeline) {
    const SnapshotPin* const pin = snapshot.pin_.get();
    return pin != nullptr && pin->timeline_.get() == &timeline ? pin : nullptr;
  }

  Sequence sequence() const { return sequence_; }

 private:
  const std::shared_ptr<Timeline> timeline_;
  Sequence sequence_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TREE_TIMELINE_H_
