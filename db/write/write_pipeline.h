// Takes writes from any thread, gives them their order, logs them and makes them visible.
//
// One mutex orders all commits. An unsynced write just takes it: the work inside is shorter than
// waking a queued thread would be. Synced writes do queue, and whoever finds no commit under way
// leads: it writes all that are waiting as one record, with one sync.

#ifndef SIFTDB_DB_WRITE_WRITE_PIPELINE_H_
#define SIFTDB_DB_WRITE_WRITE_PIPELINE_H_

#include <deque>
#include <span>
#include <string>
#include <string_view>

#include "db/compaction/scheduler.h"
#include "db/log/log_set.h"
#include "db/tree/timeline.h"
#include "db/write/batch_format.h"
#include "db/write/throttle.h"
#include "util/clock.h"

namespace siftdb::internal {

// A reader found no value for `key`, having seen every write up to `as_of`.
struct Absence {
  std::string_view key;
  Sequence as_of;
};

enum class WriteOutcome {
  kWritten,
  kKeyPresent,
  kLookAgain,  // memory alone could not tell whether the key is still absent
};

class WritePipeline {
 public:
  WritePipeline(Tree& tree, Timeline& timeline, LogSet& logs, Scheduler& scheduler, WriteGate& gate,
                Clock& clock, WorkCounters& counters)
      : tree_(tree),
        timeline_(timeline),
        logs_(logs),
        scheduler_(scheduler),
        gate_(gate),
        clock_(clock),
        counters_(counters) {}

  // `changes` are in the batch format. With `only_if`, they are written only if that key is still
  // absent. The check reads no table, so it holds up no other writer.
  absl::StatusOr<WriteOutcome> Write(std::string_view changes, bool sync,
                                     const Absence* only_if = nullptr);

  // Hands the active memtable to the flush job. Returns the last sequence number written.
  absl::StatusOr<Sequence> SealMemtable();

  // Runs `work` while no write is under way.
  absl::Status RunAlone(absl::FunctionRef<absl::Status()> work);

 private:
  struct Request {
    std::string_view changes;
    const Absence* only_if;
    absl::StatusOr<WriteOutcome> result = WriteOutcome::kWritten;
    bool done = false;  // under the queue's mutex
  };

  void WriteSynced(Request& request);
  void CommitGroup(std::span<Request* const> group) noexcept;
  WriteOutcome Recheck(const Absence& absence, std::string_view uncommitted) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_);
  // Running out of memory half way through a batch ends the process. The log recovers from that,
  // whereas a caller who caught the exception would go on with half of the batch.
  absl::Status Commit(std::string_view changes, bool sync) noexcept
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_);
  absl::Status SwitchMemtable() ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_);
  absl::Status Stall(absl::FunctionRef<absl::Status()> wait);

  Tree& tree_;
  Timeline& timeline_;
  LogSet& logs_;
  Scheduler& scheduler_;
  WriteGate& gate_;
  Clock& clock_;
  WorkCounters& counters_;

  alignas(kCacheLineBytes) Mutex commit_mutex_;
  Throttle throttle_ ABSL_GUARDED_BY(commit_mutex_);

  // Never held together with the other.
  Mutex queue_mutex_;
  Condition group_done_;
  std::deque<Request*> queue_ ABSL_GUARDED_BY(queue_mutex_);
  bool has_leader_ ABSL_GUARDED_BY(queue_mutex_) = false;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_WRITE_PIPELINE_H_
