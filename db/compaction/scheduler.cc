#include "db/compaction/scheduler.h"

#include <utility>

#include "util/base/status.h"

namespace siftdb::internal {
namespace {

constexpr size_t kMaxSealedMemtables = 2;

}  // namespace

std::shared_ptr<Tree> Scheduler::TreeToFlush() const {
  std::shared_ptr<Tree> chosen;
  Sequence oldest = kMaxSequence;
  for (const std::shared_ptr<Tree>& tree : forest_.trees()) {
    const ViewGuard guard(*tree);
    if (guard.get() == nullptr || guard.get()->sealed_count() == 0) continue;
    if (const Sequence last = guard.get()->memtables.back()->last_sequence(); last <= oldest) {
      oldest = last;
      chosen = tree;
    }
  }
  return chosen;
}

bool Scheduler::IsFlushDue() const {
  return gate_.is_open() && (!logs_.has_spare() || TreeToFlush() != nullptr);
}

void Scheduler::StartDueJobs() noexcept {
  bool start_flush = false;
  bool start_compaction = false;
  {
    const MutexLock lock(mutex_);
    worth_planning_ = true;
    start_flush = !flushing_ && IsFlushDue();
    start_compaction = !compacting_ && gate_.is_open();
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
    if (!logs_.has_spare()) {
      EndJob(nullptr, logs_.MakeSpare());
    } else if (const std::shared_ptr<Tree> tree = TreeToFlush()) {
      EndJob(tree.get(), FlushOldest(*tree));
    }
    mutex_.Lock();
  }
  flushing_ = false;
  progress_.NotifyAll();
}

absl::Status Scheduler::FlushOldest(Tree& tree) {
  if (const ViewGuard guard(tree); guard.get() != nullptr)
    unreported_flush_ = guard.get()->memtables.back()->last_sequence();
  absl::Status outcome = jobs_.FlushOldestMemtable(tree, [this] { return gate_.status(); });
  unreported_flush_ = kMaxSequence;
  return outcome;
}

void Scheduler::RunCompactionLane() {
  const MutexLock lock(mutex_);
  while (gate_.is_open() && std::exchange(worth_planning_, false)) {
    mutex_.Unlock();
    if (std::optional<TreePlan> next = planner_.Next()) {
      const absl::Status outcome =
          jobs_.Compact(*next->tree, next->plan, [this] { return gate_.status(); });
      next->plan = {};
      EndJob(next->tree.get(), outcome);
    }
    mutex_.Lock();
    if (callers_waiting_to_compact_ > 0) break;
  }
  compacting_ = false;
  progress_.NotifyAll();
}

void Scheduler::EndJob(Tree* tree, const absl::Status& outcome) {
  NoteOutcome(outcome);
  if (tree != nullptr) tree->ReleaseOldViews();
  StartDueJobs();
}

void Scheduler::NoteOutcome(const absl::Status& outcome) {
  if (outcome.ok() || !gate_.Shut(outcome)) return;
  events_({.kind = Event::Kind::kBackgroundError, .error = outcome});
  const MutexLock lock(mutex_);
  progress_.NotifyAll();
}

absl::StatusOr<bool> Scheduler::CompactInCaller(Tree& tree, Picker picker) noexcept {
  SIFTDB_RETURN_IF_ERROR(gate_.status());
  {
    const MutexLock lock(mutex_);
    ++callers_waiting_to_compact_;
    while (compacting_ && gate_.is_open()) progress_.Wait(mutex_);
    --callers_waiting_to_compact_;
    SIFTDB_RETURN_IF_ERROR(gate_.status());
    compacting_ = true;
  }
  std::optional<CompactionPlan> plan;
  if (const std::shared_ptr<const View> view = tree.view()) plan = picker(*view->version);
  const bool had_plan = plan.has_value();
  const absl::Status outcome =
      had_plan ? jobs_.Compact(tree, *plan, [this] { return gate_.status(); }) : absl::OkStatus();
  const absl::Status family = tree.is_open() ? absl::OkStatus() : tree.ClosedStatus();
  plan.reset();
  EndJob(&tree, outcome);
  {
    const MutexLock lock(mutex_);
    compacting_ = false;
  }
  StartDueJobs();
  SIFTDB_RETURN_IF_ERROR(outcome);
  SIFTDB_RETURN_IF_ERROR(family);
  return had_plan;
}

void Scheduler::CatchUp() {
  for (const std::shared_ptr<Tree>& tree : forest_.trees()) {
    const auto is_full = [&] { return tree->level0_count() >= kLevel0StopCount; };
    const auto picker = [&](const Version& version) {
      std::optional<CompactionPlan> plan =
          PickCompaction(version, TreeSizes(tree->write_buffer_bytes()));
      if (plan.has_value() && !is_full() && TotalBytes(plan->tables()) > kQuickMergeBytes)
        plan.reset();
      return plan;
    };
    const auto is_worth_the_lane = [&] { return picker(*tree->view()->version).has_value(); };
    while (is_worth_the_lane() && CompactInCaller(*tree, picker).ok() && is_full()) {
    }
  }
  StartDueJobs();
}

absl::Status Scheduler::RunErrand(absl::FunctionRef<absl::Status()> work) noexcept {
  SIFTDB_RETURN_IF_ERROR(gate_.status());
  {
    const MutexLock lock(mutex_);
    SIFTDB_RETURN_IF_ERROR(gate_.status());
    ++errands_;
  }
  absl::Status outcome = work();
  const MutexLock lock(mutex_);
  --errands_;
  progress_.NotifyAll();
  return outcome;
}

bool Scheduler::HasRoomToSeal(const Tree& tree) const {
  const ViewGuard guard(tree);
  return guard.get() == nullptr ||
         (logs_.has_spare() && guard.get()->sealed_count() < kMaxSealedMemtables &&
          tree.level0_count() < kLevel0StopCount);
}

absl::Status Scheduler::WaitForRoomToSeal(const Tree& tree) {
  const MutexLock lock(mutex_);
  return WaitUntil([&] { return HasRoomToSeal(tree); });
}

absl::Status Scheduler::WaitUntilFlushed(const Tree& tree) {
  Sequence last{};
  if (const std::shared_ptr<const View> view = tree.view())
    last = view->LastSequence(view->sealed());
  const MutexLock lock(mutex_);
  return WaitUntil([&] {
    const ViewGuard guard(tree);
    return guard.get() == nullptr ||
           (guard.get()->flushed_sequence >= last && unreported_flush_ != last);
  });
}

absl::Status Scheduler::WaitUntilIdle() {
  const MutexLock lock(mutex_);
  return WaitUntil([this]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return !flushing_ && !compacting_ && !worth_planning_ && callers_waiting_to_compact_ == 0;
  });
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
  while (flushing_ || compacting_ || errands_ > 0) progress_.Wait(mutex_);
}

}  // namespace siftdb::internal
