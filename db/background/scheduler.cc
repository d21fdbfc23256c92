#include "db/background/scheduler.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/compaction/tier_picker.h"
#include "db/format/key_errors.h"
#include "siftdb/event.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// The last write of the family's oldest immutable memtable, if it has one.
std::optional<Sequence> NextToFlush(const ColumnFamily& family) {
  const ReadStateGuard guard(family);
  if (guard.get() == nullptr || guard.get()->immutable().empty()) return std::nullopt;
  return guard.get()->memtables.back()->last_sequence();
}

bool HasOtherTombstones(const ColumnFamily& family, const ReadState& earlier) {
  const ReadStateGuard guard(family);
  return guard.get() != nullptr && guard.get()->version->tombstone_tables().newest() >
                                       earlier.version->tombstone_tables().newest();
}

std::shared_ptr<const ReadState> TablesOf(const ColumnFamily& family) {
  const ReadStateGuard guard(family);
  return guard.get() != nullptr ? TablesOnly(*guard.get()) : nullptr;
}

}  // namespace

void Scheduler::Schedule(std::span<const std::shared_ptr<ColumnFamily>> families,
                         Scrutiny scrutiny) noexcept {
  const MutexLock lock(mutex_);
  for (const std::shared_ptr<ColumnFamily>& family : families) {
    const std::shared_ptr<FamilyJobs> jobs = JobsOf(family);
    jobs->policy.Scrutinize(scrutiny);
    Enqueue(jobs);
  }
  StartWorkers();
}

std::shared_ptr<Scheduler::FamilyJobs> Scheduler::JobsOf(
    const std::shared_ptr<ColumnFamily>& family) {
  std::shared_ptr<FamilyJobs>& jobs = families_[family->id()];
  if (jobs == nullptr) jobs = std::make_shared<FamilyJobs>(FamilyJobs{family});
  return jobs;
}

void Scheduler::Enqueue(const std::shared_ptr<FamilyJobs>& jobs) {
  if (!jobs->family->is_open()) {
    families_.erase(jobs->family->id());
    return;
  }
  if (!jobs->flushing_through.has_value() && NextToFlush(*jobs->family).has_value() &&
      !std::exchange(jobs->awaits_flush, true))
    flushes_.queue.push_back(jobs);
  if (!std::exchange(jobs->awaits_compaction, true)) compactions_.queue.push_back(jobs);
}

void Scheduler::StartWorkers() {
  progress_.NotifyAll();
  if (!error_.ok()) return;
  std::vector<std::function<void()>> tasks;
  if (!wals_.has_spare() && !std::exchange(is_making_spare_, true))
    tasks.emplace_back([this] { MakeSpareWals(); });
  for (Lane* lane : {&flushes_, &compactions_}) {
    if (!lane->queue.empty() && lane->workers == lane->busy && lane->workers < threads_) {
      ++lane->workers;
      tasks.emplace_back([this, lane] { Work(*lane); });
    }
  }
  if (tasks.empty()) return;
  mutex_.Unlock();
  for (std::function<void()>& task : tasks) executor_.Run(std::move(task));
  mutex_.Lock();
}

void Scheduler::MakeSpareWals() {
  const MutexLock lock(mutex_);
  while (error_.ok() && !wals_.has_spare()) {
    mutex_.Unlock();
    NoteOutcome(jobs_.MakeSpareWal());
    mutex_.Lock();
    progress_.NotifyAll();
  }
  is_making_spare_ = false;
  progress_.NotifyAll();
}

// A worker that takes on a job starts another if more is queued, so threads come only as needed.
void Scheduler::Work(Lane& lane) {
  const MutexLock lock(mutex_);
  while (error_.ok() && !lane.queue.empty()) {
    std::shared_ptr<FamilyJobs> jobs = std::move(lane.queue.front());
    lane.queue.pop_front();
    &lane == &flushes_ ? FlushOnce(jobs) : CompactOnce(jobs);
    ++turns_;
    if (!jobs->family->is_open()) LetGo(std::move(jobs));
    StartWorkers();
  }
  --lane.workers;
  progress_.NotifyAll();
}

void Scheduler::FlushOnce(const std::shared_ptr<FamilyJobs>& jobs) {
  jobs->awaits_flush = false;
  jobs->flushing_through = NextToFlush(*jobs->family);
  if (!jobs->flushing_through.has_value()) return;
  ++flushes_.busy;
  StartWorkers();
  mutex_.Unlock();
  NoteOutcome(jobs_.Flush(*jobs->family, [this] { return error_.status(); }));
  jobs_.CleanUp(*jobs->family);
  mutex_.Lock();
  --flushes_.busy;
  jobs->flushing_through.reset();
  Enqueue(jobs);
}

void Scheduler::CompactOnce(const std::shared_ptr<FamilyJobs>& jobs) {
  jobs->awaits_compaction = false;
  std::shared_ptr<const ReadState> state = TablesOf(*jobs->family);
  if (state == nullptr) return;
  const std::optional<CompactionPlan> plan = PickInBackground(*jobs, *state);
  if (plan.has_value()) {
    ++compactions_.busy;
    subcompactions_ += plan->splits.size();
    Enqueue(jobs);  // it may have more that can run beside this
    RunReserved(*jobs, *state, *plan).IgnoreError();
    CleanUp(*jobs->family, std::move(state));
    subcompactions_ -= plan->splits.size();
    --compactions_.busy;
    Enqueue(jobs);
  } else {
    LetGo(std::move(state));
  }
}

std::optional<CompactionPlan> Scheduler::PickInBackground(FamilyJobs& jobs,
                                                          const ReadState& state) {
  ColumnFamily& family = *jobs.family;
  const bool is_damaged = absl::IsDataLoss(family.compaction_error());
  const bool is_urgent = family.level0_runs() + 2 >= kLevel0SlowdownRuns;
  absl::Status shortage;
  const auto accept = [&](const CompactionPlan& plan) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    if (jobs.reservations.Conflicts(plan)) return false;
    if (plan.action == CompactionAction::kDrop) return true;
    // No writer waits for a collection, and a smaller one may fit.
    if (plan.action == CompactionAction::kCollect)
      return jobs.manual_compactions == 0 && CheckSpace(family, plan).ok();
    if (is_damaged ||
        (jobs.manual_compactions > 0 && !(is_urgent && plan.inputs.front().id.level == 0)))
      return false;
    absl::Status space = CheckSpace(family, plan);
    shortage.Update(space);
    return space.ok();
  };
  if (const uint64_t room_bytes = RoomToDeferGarbage(state);
      room_bytes > 0 && room_bytes > directory_.FreeBytes())
    jobs.policy.Scrutinize(Scrutiny::kAtRest);
  const ReadPoint horizon = jobs_.Horizon(state);
  const size_t threads = ThreadsForStep(is_urgent);
  const auto pick = [&] {
    return jobs.policy.Pick(family, *state.version, horizon, accept, threads);
  };
  std::optional<CompactionPlan> plan = pick();
  if (!plan.has_value() && !shortage.ok()) {
    jobs.policy.NoteShortage();
    plan = pick();
  }
  // What other compactions have been promised will come back when they end.
  if (!is_damaged && (family.has_compaction_error() || !shortage.ok()))
    family.SetCompactionError(plan.has_value() || promised_bytes_ > 0 ? absl::OkStatus()
                                                                      : shortage);
  if (!plan.has_value() && !shortage.ok() && promised_bytes_ > 0)
    short_of_space_.insert(family.id());
  return plan;
}

// Half of the idle cores are left to the program, unless it is waiting for compactions.
size_t Scheduler::ThreadsForStep(bool is_urgent) const {
  // Each takes about a table's worth of the disk until the whole step has landed.
  constexpr int kMaxThreads = 4;
  const int idle = threads_ - flushes_.busy - compactions_.busy - static_cast<int>(subcompactions_);
  return std::clamp(is_urgent || idle_waiters_ > 0 ? idle : idle / 2, 1, kMaxThreads);
}

// A compaction that ran the disk full would stop the writers of every family.
absl::Status Scheduler::CheckSpace(const ColumnFamily& family, const CompactionPlan& plan) {
  const uint64_t needed_bytes = plan.room_bytes();
  if (needed_bytes == 0 || promised_bytes_ + needed_bytes <= directory_.FreeBytes())
    return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat(
      "cannot compact the family ", Quoted(family.name()), " in ", directory_.path().native(),
      ": No space left on device for ", needed_bytes, " bytes"));
}

absl::Status Scheduler::RunReserved(FamilyJobs& jobs, const ReadState& state,
                                    const CompactionPlan& plan) {
  ColumnFamily& family = *jobs.family;
  jobs.reservations.Reserve(plan);
  promised_bytes_ += plan.output_bytes;
  StartWorkers();
  mutex_.Unlock();
  absl::Status outcome = jobs_.Compact(family, state, plan, [this] { return error_.status(); });
  const bool is_damage = absl::IsDataLoss(outcome);
  if (is_damage) {
    outcome = absl::DataLossError(
        absl::StrCat(outcome.message(), " (in family ", Quoted(family.name()), ")"));
    for (const ValueFile* file : plan.value_files) file->SetResistsCollection(true);
    events_.Notify(
        {.kind = Event::Kind::kBackgroundError, .family = family.name(), .error = outcome});
  } else {
    NoteOutcome(outcome);
  }
  mutex_.Lock();
  // Range tombstones that have come meanwhile may cover the damage, and a drop may have taken it.
  if (is_damage && plan.value_files.empty() && !HasOtherTombstones(family, state))
    family.SetCompactionError(outcome);
  if (outcome.ok() && plan.action == CompactionAction::kDrop)
    family.SetCompactionError(absl::OkStatus());
  jobs.reservations.Release(plan);
  promised_bytes_ -= plan.output_bytes;
  for (const FamilyId id : std::exchange(short_of_space_, {})) {
    if (const auto waiting = families_.find(id); waiting != families_.end())
      Enqueue(std::shared_ptr(waiting->second));
  }
  return outcome;
}

void Scheduler::LetGo(std::shared_ptr<const void> held) {
  mutex_.Unlock();
  held.reset();
  mutex_.Lock();
}

void Scheduler::CleanUp(ColumnFamily& family, std::shared_ptr<const ReadState> state) {
  mutex_.Unlock();
  state.reset();
  jobs_.CleanUp(family);
  mutex_.Lock();
}

absl::Status Scheduler::CompactInCaller(const std::shared_ptr<ColumnFamily>& family,
                                        absl::FunctionRef<absl::Status()> before, Picker picker,
                                        const StepListener& after_step) noexcept {
  SIFTDB_RETURN_IF_ERROR(error_.status());
  const MutexLock lock(mutex_);
  SIFTDB_RETURN_IF_ERROR(error_.status());
  const std::shared_ptr<FamilyJobs> jobs = JobsOf(family);
  ++jobs->manual_compactions;
  ++manual_compactions_;
  mutex_.Unlock();
  absl::Status outcome = before();
  mutex_.Lock();

  while (outcome.ok()) {
    std::shared_ptr<const ReadState> state = TablesOf(*family);
    // When level 0 is filling up, the background has its say between any two steps.
    const bool yields = jobs->awaits_compaction && family->level0_runs() + 2 >= kLevel0SlowdownRuns;
    const std::optional<CompactionPlan> plan =
        state != nullptr && !yields ? picker(*state) : std::nullopt;
    outcome = state != nullptr ? error_.status() : family->ClosedStatus();
    const absl::Status space = plan.has_value() ? CheckSpace(*family, *plan) : absl::OkStatus();
    const bool waits = yields || (plan.has_value() && jobs->reservations.Conflicts(*plan)) ||
                       (!space.ok() && promised_bytes_ > 0);
    if (outcome.ok() && waits) {
      progress_.Wait(mutex_);
      LetGo(std::move(state));
      continue;
    }
    outcome.Update(space);
    if (!outcome.ok() || !plan.has_value()) {
      LetGo(std::move(state));
      break;
    }
    outcome = RunReserved(*jobs, *state, *plan);
    CleanUp(*family, std::move(state));
    Enqueue(jobs);
    StartWorkers();
    if (!outcome.ok() || after_step == nullptr) continue;
    // A user's listener may write, and so have to get the database out of an error, which drains.
    --manual_compactions_;
    progress_.NotifyAll();
    mutex_.Unlock();
    outcome = after_step(plan->output_bytes);
    mutex_.Lock();
    ++manual_compactions_;
    outcome.Update(error_.status());  // a restart that did not wait for it may be changing tables
  }
  --jobs->manual_compactions;
  Enqueue(jobs);
  StartWorkers();
  --manual_compactions_;
  progress_.NotifyAll();
  return outcome;
}

absl::Status Scheduler::RunForegroundJob(absl::FunctionRef<absl::Status()> work) noexcept {
  SIFTDB_RETURN_IF_ERROR(error_.status());
  {
    const MutexLock lock(mutex_);
    SIFTDB_RETURN_IF_ERROR(error_.status());
    ++foreground_jobs_;
  }
  const uint64_t failed_syncs = directory_.failed_syncs();
  absl::Status outcome = work();
  // The job's own files harm nobody, but a failed sync of the directory may lose others' names too.
  const bool may_have_lost_names = directory_.failed_syncs() != failed_syncs;
  if (may_have_lost_names) error_.Record(directory_.SyncShared(failed_syncs)).IgnoreError();
  {
    const MutexLock lock(mutex_);
    --foreground_jobs_;
    progress_.NotifyAll();
  }
  if (may_have_lost_names) ReportError();
  return outcome;
}

void Scheduler::NoteOutcome(const absl::Status& outcome) {
  if (!error_.Record(outcome).ok()) ReportError();
}

void Scheduler::ReportError() {
  const absl::Status failure = error_.TakeUnreported();
  if (failure.ok()) return;
  events_.Notify({.kind = Event::Kind::kBackgroundError, .error = failure});
  const MutexLock lock(mutex_);
  progress_.NotifyAll();
}

absl::Status Scheduler::WaitUntil(absl::FunctionRef<bool()> condition) {
  AssertNoLockFrom(LockRank::kCatalog);
  const MutexLock lock(mutex_);
  return Await(condition);
}

absl::Status Scheduler::WaitUntilFlushed(const ColumnFamily& family) {
  Sequence last{};
  if (const std::shared_ptr<const ReadState> state = family.state(); state != nullptr)
    last =
        state->immutable().empty() ? state->flushed_sequence : state->memtables[1]->last_sequence();
  return WaitUntil([&]() ABSL_NO_THREAD_SAFETY_ANALYSIS {
    const auto jobs = families_.find(family.id());
    const ReadStateGuard guard(family);
    return guard.get() == nullptr ||
           (guard.get()->flushed_sequence >= last &&
            (jobs == families_.end() || jobs->second->flushing_through != last));
  });
}

absl::Status Scheduler::WaitForRunningCompactions(const ColumnFamily& family) {
  const MutexLock lock(mutex_);
  const auto found = families_.find(family.id());
  if (found == families_.end()) return absl::OkStatus();
  const std::shared_ptr<FamilyJobs> jobs = found->second;
  const uint64_t started = jobs->reservations.started_count();
  return Await([&] { return jobs->reservations.HaveEnded(started); });
}

absl::Status Scheduler::WaitUntilIdle() {
  AssertNoLockFrom(LockRank::kCatalog);
  const MutexLock lock(mutex_);
  ++idle_waiters_;
  absl::Status outcome = Await([this]() ABSL_NO_THREAD_SAFETY_ANALYSIS {
    return flushes_.workers + compactions_.workers + manual_compactions_ == 0 && !is_making_spare_;
  });
  --idle_waiters_;
  return outcome;
}

bool Scheduler::HasBackgroundWork() {
  const MutexLock lock(mutex_);
  return flushes_.workers + compactions_.workers > 0;
}

absl::Status Scheduler::WaitForBackground(uint64_t most_jobs) {
  AssertNoLockFrom(LockRank::kCatalog);
  const MutexLock lock(mutex_);
  const uint64_t end = turns_ + most_jobs;
  return Await([&]() ABSL_NO_THREAD_SAFETY_ANALYSIS {
    return flushes_.workers + compactions_.workers == 0 || turns_ >= end;
  });
}

absl::Status Scheduler::Await(absl::FunctionRef<bool()> condition) {
  for (;; progress_.Wait(mutex_)) {
    SIFTDB_RETURN_IF_ERROR(error_.status());
    if (condition()) return absl::OkStatus();
  }
}

void Scheduler::Drain() {
  const MutexLock lock(mutex_);
  progress_.NotifyAll();
  while (flushes_.workers + compactions_.workers + manual_compactions_ + foreground_jobs_ > 0 ||
         is_making_spare_)
    progress_.Wait(mutex_);
}

}  // namespace siftdb::internal
