#include "db/compaction/scheduler.h"

#include "util/status.h"

namespace siftdb::internal {
namespace {

constexpr size_t kMaxSealedMemtables = 2;

}  // namespace

bool Scheduler::IsFlushDue() const {
  return gate_.is_open() && (!logs_.has_spare() || tree_.view()->sealed_count() > 0);
}

bool Scheduler::IsCompactionDue() const {
  return gate_.is_open() && callers_waiting_to_compact_ == 0 &&
         PickCompaction(*tree_.view()->version, jobs_.sizes()).has_value();
}

void Scheduler::StartDueJobs() {
  bool start_flush = false;
  bool start_compaction = false;
  {
    const MutexLock lock(mutex_);
    start_flush = !flushing_ && IsFlushDue();
    start_compaction = !compacting_ && IsCompactionDue();
    flushing_ |= start_flush;
    compacting_ |= start_compaction;
    progress_.NotifyAll();
  }
  if (start_flush) executor_.Run([this] { RunFlushLane(); });
  if (start_compaction) executor_.Run([this] { RunCompactionLane(); });
}

void Scheduler::RunFlushLane() {
  const MutexLock lock(mutex_);
  while (IsFlushDue()) {
    mutex_.Unlock();
    // The spare first: it is quick, and the writer may need it before the flush is over.
    EndJob(logs_.has_spare() ? jobs_.FlushOldestMemtable([this] { return gate_.status(); })
                             : logs_.MakeSpare())
        .IgnoreError();
    mutex_.Lock();
  }
  flushing_ = false;
  progress_.NotifyAll();
}

void Scheduler::RunCompactionLane() {
  const MutexLock lock(mutex_);
  while (IsCompactionDue()) {
    mutex_.Unlock();
    EndJob(RunCompaction([this](const Version& version) {
      return PickCompaction(version, jobs_.sizes());
    })).IgnoreError();
    mutex_.Lock();
  }
  compacting_ = false;
  progress_.NotifyAll();
}

absl::Status Scheduler::RunCompaction(Planner planner) {
  const std::optional<CompactionPlan> plan = planner(*tree_.view()->version);
  if (!plan.has_value()) return absl::OkStatus();
  return jobs_.Compact(*plan, [this] { return gate_.status(); });
}

absl::Status Scheduler::EndJob(const absl::Status& outcome) {
  gate_.ShutOnError(outcome).IgnoreError();
  tree_.ReleaseOldViews();
  StartDueJobs();
  return outcome;
}

absl::Status Scheduler::CompactInCaller(Planner planner) {
  {
    const MutexLock lock(mutex_);
    ++callers_waiting_to_compact_;
    while (compacting_ && gate_.is_open()) progress_.Wait(mutex_);
    --callers_waiting_to_compact_;
    SIFTDB_RETURN_IF_ERROR(gate_.status());
    compacting_ = true;
  }
  absl::Status outcome = EndJob(RunCompaction(planner));
  {
    const MutexLock lock(mutex_);
    compacting_ = false;
  }
  StartDueJobs();
  return outcome;
}

absl::Status Scheduler::CompactRange(std::string_view lower,
                                     std::optional<std::string_view> upper) {
  return CompactInCaller(
      [&](const Version& version) { return PlanRangeCompaction(version, lower, upper); });
}

void Scheduler::CatchUp() {
  const auto is_full = [this] { return tree_.level0_count() >= kLevel0StopCount; };
  const auto planner = [&](const Version& version) {
    std::optional<CompactionPlan> plan = PickCompaction(version, jobs_.sizes());
    if (plan.has_value() && !is_full() && TotalBytes(plan->tables()) > kQuickMergeBytes)
      plan.reset();
    return plan;
  };
  while (CompactInCaller(planner).ok() && is_full()) {
  }
}

bool Scheduler::HasRoomToSeal() const {
  return logs_.has_spare() && tree_.view()->sealed_count() < kMaxSealedMemtables &&
         tree_.level0_count() < kLevel0StopCount;
}

absl::Status Scheduler::WaitForRoomToSeal() {
  const MutexLock lock(mutex_);
  return WaitUntil([this] { return HasRoomToSeal(); });
}

absl::Status Scheduler::WaitUntilFlushed(Sequence sequence) {
  const MutexLock lock(mutex_);
  return WaitUntil([&] { return tree_.view()->flushed_sequence >= sequence; });
}

absl::Status Scheduler::WaitUntilIdle() {
  SIFTDB_RETURN_IF_ERROR(gate_.status());
  tree_.ReleaseOldViews();
  const MutexLock lock(mutex_);
  while (gate_.is_open() && (flushing_ || compacting_ || callers_waiting_to_compact_ > 0 ||
                             IsFlushDue() || IsCompactionDue())) {
    progress_.Wait(mutex_);
  }
  return gate_.status();
}

absl::Status Scheduler::WaitUntil(absl::FunctionRef<bool()> condition) {
  for (;; progress_.Wait(mutex_)) {
    SIFTDB_RETURN_IF_ERROR(gate_.status());
    if (condition()) return absl::OkStatus();
  }
}

void Scheduler::Drain() {
  const MutexLock lock(mutex_);
  progress_.NotifyAll();
  while (flushing_ || compacting_) progress_.Wait(mutex_);
}

}  // namespace siftdb::internal
