#include "db/background/periodic_tasks.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "db/background/filter_residency.h"
#include "db/version/read_state.h"
#include "util/base/clock.h"

namespace siftdb::internal {

constexpr size_t kMaxIdleWals = 16;
constexpr uint64_t kMaxIdleWalBytes = uint64_t{1} << 20;

ColumnFamilies PeriodicTasks::DueForFlush(bool someone_waits) {
  const WallTime time = snapshots_.ExpiryTime();
  ColumnFamilies due;
  const MutexLock lock(mutex_);
  std::map<FamilyId, FlushPolicy> kept;
  for (const std::shared_ptr<ColumnFamily>& family : families_.all()) {
    FlushPolicy& policy = kept[family->id()] = std::move(policies_[family->id()]);
    const std::shared_ptr<const ReadState> state = family->state();
    if (state != nullptr && policy.IsDue(*family, *state, time, someone_waits))
      due.push_back(family);
  }
  policies_ = std::move(kept);

  // Once nothing is written, a few stray writes should not keep the logs of other families'
  // flushes.
  const Sequence visible = sequencer_.visible();
  if (std::exchange(last_seen_, visible) == visible && !someone_waits) {
    for (auto& family : families_.WithUnflushed(wals_.EndOfExcess(kMaxIdleWals, kMaxIdleWalBytes)))
      due.push_back(std::move(family));
  }
  return due;
}

void PeriodicTasks::ScheduleCompactions(bool someone_waits) {
  ColumnFamilies at_rest = families_.all();
  ColumnFamilies busy;
  if (const MutexLock lock(mutex_); !someone_waits) {
    std::erase_if(at_rest, [&](const auto& family) ABSL_NO_THREAD_SAFETY_ANALYSIS {
      const bool is_busy = !policies_[family->id()].is_at_rest();
      if (is_busy) busy.push_back(family);
      return is_busy;
    });
  }
  scheduler_.Schedule(busy, Scrutiny::kPeriodic);
  scheduler_.Schedule(at_rest, Scrutiny::kAtRest);
}

void PeriodicTasks::FitMemory() {
  families_.ReleaseOldStates();
  if (!ledger_.limit_bytes().has_value()) return;
  FitFilters(families_.all(), ledger_, catalog_, events_);
  ledger_.ReleaseFreedMemory();
}

}  // namespace siftdb::internal
