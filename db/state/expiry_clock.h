// The time by which expired data may be destroyed. Safe to share between threads.
//
// Reads follow the calendar clock wherever it goes, since a wrong answer ends when the clock is put
// right. What a compaction drops is gone for good, so it believes a jump forward only once the
// clock has stayed there for `kHold`. A jump is a change in the calendar clock's offset from the
// steady clock; until it is believed, time goes on from the old offset. A reboot looks like one.

#ifndef SIFTDB_DB_STATE_EXPIRY_CLOCK_H_
#define SIFTDB_DB_STATE_EXPIRY_CLOCK_H_

#include <chrono>
#include <optional>

#include "absl/base/thread_annotations.h"
#include "db/format/manifest_edit.h"
#include "util/base/clock.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class ExpiryClock {
 public:
  static constexpr std::chrono::hours kHold{1};

  // The present reading is believed at once if nothing stored has a deadline.
  ExpiryClock(Clock& clock, const std::optional<ClockHistory>& history, bool has_no_deadlines);

  // Never after the calendar time.
  WallTime Now() const;

  // For the manifest, so that closing and opening does not make a jump believed.
  ClockHistory history() const;

 private:
  Clock& clock_;
  mutable Mutex mutex_;
  mutable ClockHistory history_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_STATE_EXPIRY_CLOCK_H_
