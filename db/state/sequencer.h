// How far history has come. Only the commit pipeline moves it, or in a read-only database the
// catalog. Safe to share between threads.

#ifndef SIFTDB_DB_STATE_SEQUENCER_H_
#define SIFTDB_DB_STATE_SEQUENCER_H_

#include <atomic>
#include <chrono>

#include "siftdb/options.h"
#include "util/base/clock.h"
#include "util/base/prefetch.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

class Sequencer {
 public:
  Sequencer(Sequence visible, Clock& clock) : visible_(visible), clock_(clock) {}

  // Readers ignore later entries, which is what makes a batch appear all at once.
  Sequence visible() const { return visible_.load(std::memory_order_acquire); }

  // Call before any entry with a deadline is visible. Until then, reads do not ask the clock.
  void NoteDeadlines() {
    if (!has_deadlines_) has_deadlines_ = true;
  }
  bool has_deadlines() const { return has_deadlines_; }

  // The deadline of what is written now to live that long.
  WallTime DeadlineAfter(std::chrono::milliseconds life) {
    if (life == kForever) return kNever;
    NoteDeadlines();
    const WallTime now = clock_.WallNow();
    return now <= kNever - life ? now + life : kNever;
  }

  // The time is read first, or a value that was replaced before its deadline could be seen to
  // expire.
  ReadPoint Present() const {
    const WallTime time = has_deadlines_ ? clock_.WallNow() : WallTime{};
    return {visible(), time};
  }

 private:
  friend class Catalog;
  friend class CommitPipeline;

  void Publish(Sequence last) { visible_.store(last, std::memory_order_release); }

  alignas(kCacheLineBytes) std::atomic<Sequence> visible_;
  std::atomic<bool> has_deadlines_ = false;
  Clock& clock_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_STATE_SEQUENCER_H_
