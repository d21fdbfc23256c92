// Holds a writer back, before it takes the commit lock, while its own families lag. So a write
// stall stops no other family's writers, unless all memtables together are at a bound or the disk
// is nearly full. Safe to share between threads.

#ifndef SIFTDB_DB_WRITE_WRITE_CONTROLLER_H_
#define SIFTDB_DB_WRITE_WRITE_CONTROLLER_H_

#include <chrono>
#include <cstddef>
#include <map>
#include <span>
#include <string_view>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "db/background/scheduler.h"
#include "db/compaction/tier_picker.h"
#include "db/state/background_error.h"
#include "db/state/counters.h"
#include "db/version/column_family.h"
#include "db/write/memtable_switch.h"
#include "db/write/precedence.h"
#include "siftdb/event.h"
#include "util/base/clock.h"
#include "util/kv/entry.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

// What a write of so many bytes costs its family's writers in delay. It grows with each run that
// piles up in level 0, so that they settle at the pace of compaction instead of running into a
// stop.
std::chrono::nanoseconds WriteDelay(size_t bytes, size_t level0_runs);

class WriteController {
 public:
  WriteController(const MemtableSwitch& memtables, Scheduler& scheduler,
                  const BackgroundError& error, Clock& clock, const EventListener& events)
      : memtables_(memtables),
        scheduler_(scheduler),
        error_(error),
        clock_(clock),
        events_(events) {}

  // False for most writes, which then need none of the rest.
  static bool NeedsAttention(const ColumnFamily& family) {
    return family.level0_runs() >= kLevel0SlowdownRuns || family.needs_switch() ||
           family.has_compaction_error() || family.is_paused() || family.is_claimed();
  }

  Precedence& precedence() { return precedence_; }

  // Why the family takes nothing but deletions, if that is so.
  static absl::Status Refusal(const ColumnFamily& family);

  // Returns when the family may take these changes, or with why it may not.
  absl::Status Admit(ColumnFamily& family, std::string_view changes);

  // Returns when a memtable switch of these families is worth trying again.
  absl::Status WaitForRoom(std::span<ColumnFamily* const> families, MemtableSwitch::When when);

  // On a disk that is nearly full, writers would take the room that compactions need to free any.
  absl::Status WaitForDiskSpace(ColumnFamily& family);

 private:
  absl::Status Stall(ColumnFamily& family, StallCause cause,
                     absl::FunctionRef<absl::Status()> wait);

  const MemtableSwitch& memtables_;
  Scheduler& scheduler_;
  const BackgroundError& error_;
  Clock& clock_;
  const EventListener& events_;
  Precedence precedence_;

  Mutex mutex_;
  // When each slowed family's writes so far have been paid for, however many threads made them.
  std::map<FamilyId, std::chrono::steady_clock::time_point> paid_until_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_WRITE_CONTROLLER_H_
