// Starts background jobs when they are due, and lets callers wait for them. Safe to share between
// threads.
//
// There are two lanes, each running one job at a time: one makes spare logs and flushes, the other
// compacts. A job that fails shuts the write gate, and no job runs while that is shut; every wait
// then ends with the gate's cause.

#ifndef SIFTDB_DB_COMPACTION_SCHEDULER_H_
#define SIFTDB_DB_COMPACTION_SCHEDULER_H_

#include <atomic>
#include <memory>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "db/compaction/jobs.h"
#include "db/compaction/planner.h"
#include "db/log/log_set.h"
#include "db/tree/forest.h"
#include "db/write_gate.h"
#include "util/sync/executor.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class Scheduler {
 public:
  using Picker = absl::FunctionRef<std::optional<CompactionPlan>(const Version&)>;

  Scheduler(const Forest& forest, const Timeline& timeline, LogSet& logs, Jobs& jobs,
            WriteGate& gate, Executor& executor, const EventSink& events)
      : forest_(forest),
        logs_(logs),
        jobs_(jobs),
        gate_(gate),
        executor_(executor),
        events_(events),
        planner_(forest, timeline) {}

  void StartDueJobs() noexcept;

  // Whether the writer may seal a memtable without exceeding the bounds on memory and level 0.
  bool HasRoomToSeal(const Tree& tree) const;

  absl::Status WaitForRoomToSeal(const Tree& tree);
  // For the memtables that are sealed now. Their flushes have then been counted and reported too.
  absl::Status WaitUntilFlushed(const Tree& tree);
  absl::Status WaitUntilIdle();

  // Takes the compaction lane in the caller's thread. False if `picker` had no plan.
  absl::StatusOr<bool> CompactInCaller(Tree& tree, Picker picker) noexcept;

  // A process that opens, writes and exits gives background jobs no time, and would leave another
  // table behind on every run. So this does a compaction that is due if it is quick, and all that
  // it takes if level 0 is full. A failure shuts the gate.
  void CatchUp();

  // Runs `work`, which changes files outside the lanes, if the gate is open. `Drain` waits for it.
  absl::Status RunErrand(absl::FunctionRef<absl::Status()> work) noexcept;

  // Shuts the gate for a failure in the background, and tells the user of the first.
  void NoteOutcome(const absl::Status& outcome);

  // With the gate shut: wakes whoever waits, and returns once no job runs.
  void Drain();

 private:
  // The one that has waited longest for a flush, or null.
  std::shared_ptr<Tree> TreeToFlush() const;
  bool IsFlushDue() const;

  void RunFlushLane();
  absl::Status FlushOldest(Tree& tree);
  void RunCompactionLane();
  // Once a job has let go of its tables. `tree` may be null.
  void EndJob(Tree* tree, const absl::Status& outcome);
  absl::Status WaitUntil(absl::FunctionRef<bool()> condition) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Forest& forest_;
  LogSet& logs_;
  Jobs& jobs_;
  WriteGate& gate_;
  Executor& executor_;
  const EventSink& events_;
  Planner planner_;  // the compaction lane's
  // The last write of the memtable being flushed, which is in the view a moment before it is
  // reported.
  std::atomic<Sequence> unreported_flush_ = kMaxSequence;

  Mutex mutex_;
  Condition progress_;
  bool flushing_ ABSL_GUARDED_BY(mutex_) = false;
  bool compacting_ ABSL_GUARDED_BY(mutex_) = false;
  // Something has changed since the compaction lane last looked for work.
  bool worth_planning_ ABSL_GUARDED_BY(mutex_) = false;
  // Callers and background work take turns at the compaction lane, as neither may ever run out.
  int callers_waiting_to_compact_ ABSL_GUARDED_BY(mutex_) = 0;
  int errands_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_SCHEDULER_H_
