// Starts background jobs when they are due, and lets callers wait for them. Safe to share between
// threads.
//
// There are three lanes with threads of their own, so that a flush never waits behind a compaction,
// nor a spare log behind a flush. Families queue for a lane, and go to the back after each job. A
// family has one flush at a time, and as many compactions as do not conflict.
//
// A compaction that meets damage sets its family's error. Any other failure sets the background
// error; no job runs while that is set, and every wait ends with it.

#ifndef SIFTDB_DB_BACKGROUND_SCHEDULER_H_
#define SIFTDB_DB_BACKGROUND_SCHEDULER_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "db/background/job_runner.h"
#include "db/background/table_reservations.h"
#include "db/compaction/plan.h"
#include "db/compaction/policy.h"
#include "db/state/background_error.h"
#include "db/state/counters.h"
#include "db/version/column_family.h"
#include "db/version/read_state.h"
#include "db/wal/wal_set.h"
#include "util/fs/file_system.h"
#include "util/kv/entry.h"
#include "util/sync/executor.h"
#include "util/sync/lock_order.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class Scheduler {
 public:
  // The next step for that read state, if there is one.
  using Picker = absl::FunctionRef<std::optional<CompactionPlan>(const ReadState&)>;
  // Told about how much each finished step has written. An error ends the compaction. Nobody waits
  // for the compaction while this runs.
  using StepListener = std::function<absl::Status(uint64_t output_bytes)>;

  // `threads` is how many flushes, and how many compactions, may run at once.
  Scheduler(JobRunner& jobs, const WalSet& wals, Directory& directory, BackgroundError& error,
            Executor& executor, const EventListener& events, int threads)
      : jobs_(jobs),
        wals_(wals),
        directory_(directory),
        error_(error),
        executor_(executor),
        events_(events),
        threads_(threads) {}

  // Starts whatever is due for these families, and a spare log if there is none. Also wakes whoever
  // waits, so call it after any change that they may wait for.
  void Schedule(std::span<const std::shared_ptr<ColumnFamily>> families,
                Scrutiny scrutiny = Scrutiny::kAfterChange) noexcept;

  // `condition` may ask families and logs, but take no lock that comes before the scheduler's.
  absl::Status WaitUntil(absl::FunctionRef<bool()> condition);
  // For the memtables that are immutable now. Their flushes have then been reported too.
  absl::Status WaitUntilFlushed(const ColumnFamily& family);
  absl::Status WaitForRunningCompactions(const ColumnFamily& family);
  absl::Status WaitUntilIdle();
  // Whether a flush or a compaction is running or queued, but for those in callers' threads.
  bool HasBackgroundWork();
  // Until there is none, or so many jobs have had their turn.
  absl::Status WaitForBackground(uint64_t most_jobs);

  // Runs the picker's steps in the caller's thread, once `before` has been OK. From before that on,
  // the family's background compactions are only those that keep its writers going.
  absl::Status CompactInCaller(const std::shared_ptr<ColumnFamily>& family,
                               absl::FunctionRef<absl::Status()> before, Picker picker,
                               const StepListener& after_step = nullptr) noexcept;

  // Runs `work`, which changes files in the caller's thread, unless there is a background error.
  // `Drain` waits for it.
  absl::Status RunForegroundJob(absl::FunctionRef<absl::Status()> work) noexcept;

  // Makes a failure the background error, and tells the user if it is the first.
  void NoteOutcome(const absl::Status& outcome);
  // Tells the user of a background error that was recorded under a lock. No lock may be held.
  void ReportError();

  // With the background error set: wakes whoever waits, and returns once no job runs.
  void Drain();

 private:
  struct FamilyJobs {
    std::shared_ptr<ColumnFamily> family;
    bool awaits_flush = false;  // it is in that lane's queue, as for the next
    bool awaits_compaction = false;
    std::optional<Sequence> flushing_through = {};
    int manual_compactions = 0;
    CompactionPolicy policy = {};
    TableReservations reservations = {};
  };

  struct Lane {
    std::deque<std::shared_ptr<FamilyJobs>> queue;
    int workers = 0;
    int busy = 0;  // of those, with a job
  };

  std::shared_ptr<FamilyJobs> JobsOf(const std::shared_ptr<ColumnFamily>& family)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Enqueue(const std::shared_ptr<FamilyJobs>& jobs) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Lets go of the lock meanwhile, as an executor may run them at once.
  void StartWorkers() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  void MakeSpareWals();
  void Work(Lane& lane);
  void FlushOnce(const std::shared_ptr<FamilyJobs>& jobs) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void CompactOnce(const std::shared_ptr<FamilyJobs>& jobs) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  std::optional<CompactionPlan> PickInBackground(FamilyJobs& jobs, const ReadState& state)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  size_t ThreadsForStep(bool is_urgent) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status CheckSpace(const ColumnFamily& family, const CompactionPlan& plan)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status RunReserved(FamilyJobs& jobs, const ReadState& state, const CompactionPlan& plan)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Outside the lock: the last holder of a read state removes files, and destroys a user's
  // operator.
  void LetGo(std::shared_ptr<const void> held) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void CleanUp(ColumnFamily& family, std::shared_ptr<const ReadState> state)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Await(absl::FunctionRef<bool()> condition) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  JobRunner& jobs_;
  const WalSet& wals_;
  Directory& directory_;
  BackgroundError& error_;
  Executor& executor_;
  const EventListener& events_;
  const int threads_;

  Mutex mutex_{LockRank::kScheduler};
  Condition progress_;
  std::map<FamilyId, std::shared_ptr<FamilyJobs>> families_ ABSL_GUARDED_BY(mutex_);
  Lane flushes_;
  Lane compactions_;
  bool is_making_spare_ ABSL_GUARDED_BY(mutex_) = false;
  uint64_t promised_bytes_ ABSL_GUARDED_BY(mutex_) = 0;  // what running compactions will write
  std::set<FamilyId> short_of_space_ ABSL_GUARDED_BY(mutex_);  // until one of those ends
  size_t subcompactions_ ABSL_GUARDED_BY(mutex_) = 0;  // running, beyond the first of each step
  uint64_t turns_ ABSL_GUARDED_BY(mutex_) = 0;         // that workers have given to a family
  int idle_waiters_ ABSL_GUARDED_BY(mutex_) = 0;
  int foreground_jobs_ ABSL_GUARDED_BY(mutex_) = 0;
  int manual_compactions_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_BACKGROUND_SCHEDULER_H_
