// How far history has come, and which earlier moments snapshots still need. Safe to share between
// threads; snapshots keep it alive.

#ifndef SIFTDB_DB_TREE_TIMELINE_H_
#define SIFTDB_DB_TREE_TIMELINE_H_

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "siftdb/snapshot.h"
#include "util/base/clock.h"
#include "util/kv/entry.h"
#include "util/memory/aligned_buffer.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

struct View;

class Timeline {
 public:
  Timeline(Sequence visible, Clock& clock) : visible_(visible), clock_(clock) {}

  // Readers ignore later entries, which is what makes a batch appear all at once.
  Sequence visible() const { return visible_.load(std::memory_order_acquire); }
  // For the one thread that is writing.
  void MakeVisible(Sequence last) { visible_.store(last, std::memory_order_release); }

  // Call before any entry with a deadline is visible. Until then, reads do not ask the clock.
  void NoteDeadlines() {
    if (!has_deadlines_) has_deadlines_ = true;
  }

  // Never goes back, whatever the clock does, so that nothing expired comes to life again.
  WallTime Now() const;

  // The time is read first: a value that was replaced before its deadline must not be seen to
  // expire.
  Moment Present() const {
    const WallTime time = has_deadlines_ ? Now() : WallTime{};
    return {visible(), time};
  }

  // For a job that has chosen its inputs, the moments that they can still be read at, ascending:
  // each snapshot's, and last the earliest that any later reader can have.
  std::vector<Moment> Readers() const;

 private:
  friend class SnapshotPin;

  alignas(kCacheLineBytes) std::atomic<Sequence> visible_;
  std::atomic<bool> has_deadlines_ = false;
  mutable std::atomic<WallTime> latest_time_{};
  Clock& clock_;

  alignas(kCacheLineBytes) mutable Mutex mutex_;
  std::multiset<Moment> snapshots_ ABSL_GUARDED_BY(mutex_);
};

using FamilyViews = std::map<FamilyId, std::shared_ptr<const View>>;

// Holds the present moment of a timeline.
class SnapshotPin {
 public:
  // A read-only database has no say in what compactions keep, so it passes the views themselves.
  explicit SnapshotPin(std::shared_ptr<Timeline> timeline, std::optional<FamilyViews> views = {});
  SnapshotPin(const SnapshotPin&) = delete;
  SnapshotPin& operator=(const SnapshotPin&) = delete;
  ~SnapshotPin();

  // Null if the snapshot is empty, or of another timeline.
  static const SnapshotPin* Of(const Snapshot& snapshot, const Timeline& timeline) {
    const SnapshotPin* const pin = snapshot.pin_.get();
    return pin != nullptr && pin->timeline_.get() == &timeline ? pin : nullptr;
  }

  Moment moment() const { return moment_; }
  const std::optional<FamilyViews>& views() const { return views_; }

 private:
  const std::shared_ptr<Timeline> timeline_;
  const std::optional<FamilyViews> views_;
  Moment moment_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TREE_TIMELINE_H_
