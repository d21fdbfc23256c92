// Starts background jobs when they are due, and lets callers wait for them. Safe to share between
// threads.
//
// There are two lanes, each running one job at a time: one makes spare logs and flushes, the other
// compacts. A job that fails shuts the write gate, and no job runs while that is shut; every wait
// then ends with the gate's cause.

#ifndef SIFTDB_DB_COMPACTION_SCHEDULER_H_
#define SIFTDB_DB_COMPACTION_SCHEDULER_H_

#include <optional>
#include <string_view>

#include "db/compaction/jobs.h"
#include "db/write_gate.h"
#include "util/executor.h"

namespace siftdb::internal {

class Scheduler {
 public:
  Scheduler(Tree& tree, LogSet& logs, Jobs& jobs, WriteGate& gate, Executor& executor)
      : tree_(tree), logs_(logs), jobs_(jobs), gate_(gate), executor_(executor) {}

  void StartDueJobs();

  // Whether the writer may seal a memtable without exceeding the bounds on memory and level 0.
  bool HasRoomToSeal() const;
  absl::Status WaitForRoomToSeal();

  absl::Status WaitUntilFlushed(Sequence sequence);
  absl::Status WaitUntilIdle();

  // These two compact in the caller's thread.
  absl::Status CompactRange(std::string_view lower, std::optional<std::string_view> upper);
  // A process that opens, writes and exits gives background jobs no time, and would leave another
  // table behind on every run. So this does a compaction that is due if it is quick, and all that
  // it takes if level 0 is full. A failure shuts the gate.
  void CatchUp();

  // With the gate shut: wakes whoever waits, and returns once no job runs.
  void Drain();

 private:
  using Planner = absl::FunctionRef<std::optional<CompactionPlan>(const Version&)>;

  // `Drain` takes the mutex before the tree closes, so an open gate here means an open tree.
  bool IsFlushDue() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool IsCompactionDue() const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  void RunFlushLane();
  void RunCompactionLane();
  absl::Status RunCompaction(Planner planner);
  absl::Status CompactInCaller(Planner planner);
  absl::Status EndJob(const absl::Status& outcome);
  absl::Status WaitUntil(absl::FunctionRef<bool()> condition) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Tree& tree_;
  LogSet& logs_;
  Jobs& jobs_;
  WriteGate& gate_;
  Executor& executor_;

  Mutex mutex_;
  Condition progress_;
  bool flushing_ ABSL_GUARDED_BY(mutex_) = false;
  bool compacting_ ABSL_GUARDED_BY(mutex_) = false;
  // Callers get the compaction lane before background work does, which may never run out.
  int callers_waiting_to_compact_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_SCHEDULER_H_
