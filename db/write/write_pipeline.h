// Takes writes from any thread, gives them their order, logs them and makes them visible.
//
// One mutex orders all commits. An unsynced write just takes it: the work inside is shorter than
// waking a queued thread would be. Synced writes do queue, and whoever finds no commit under way
// leads: it writes all that are waiting as one record, with one sync.
//
// The next group starts only once the members of the last have woken and left. Starting at once
// would keep the disk busier, but busy writers would then split into two groups that take turns,
// each paying for a sync of its own.

#ifndef SIFTDB_DB_WRITE_WRITE_PIPELINE_H_
#define SIFTDB_DB_WRITE_WRITE_PIPELINE_H_

#include <deque>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "db/log/log_set.h"
#include "db/tree/forest.h"
#include "db/tree/timeline.h"
#include "db/write/buffer_switch.h"
#include "db/write_gate.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

// A reader found no value for `key`, having seen every write up to `as_of`.
struct Absence {
  std::string_view key;
  Sequence as_of;
};

struct WriteRequest {
  std::string_view changes;      // in the batch format
  std::span<Tree* const> trees;  // all that they go to
  // Writes them only if that key of the first tree is still absent. The check reads no table, so it
  // holds up no other writer.
  const Absence* only_if = nullptr;
};

enum class LogUse { kAppend, kSync, kSkip };

enum class WriteOutcome {
  kWritten,
  kLookAgain,  // memory alone could not show that the key is still absent
};

class WritePipeline {
 public:
  using Work = absl::FunctionRef<absl::Status()>;

  WritePipeline(Timeline& timeline, LogSet& logs, BufferSwitch& buffers, WriteGate& gate)
      : timeline_(timeline), logs_(logs), buffers_(buffers), gate_(gate) {}

  absl::StatusOr<WriteOutcome> Write(const WriteRequest& request, LogUse log_use);

  // Hands the trees' active memtables to the flush job.
  absl::Status SealMemtables(const Trees& trees) noexcept;

  // These run `work` while no write is under way. The second needs an open gate and syncs the log
  // first, so that what `work` makes durable cannot outlive an earlier write. The third has also
  // emptied the tree's memtables.
  absl::Status RunAlone(Work work) noexcept;
  absl::Status RunSynced(Work work);
  absl::Status RunFlushed(Tree& tree, Work work);

  // The last that skipped the log, or 0.
  Sequence last_unlogged() const { return last_unlogged_.load(std::memory_order_relaxed); }

 private:
  struct Waiter {
    const WriteRequest& request;
    absl::StatusOr<WriteOutcome> result = WriteOutcome::kWritten;
    // Under the queue's mutex.
    bool done = false;
    Condition turn = {};  // its own, or each group would wake every waiter of the next
  };

  void WriteSynced(Waiter& waiter) noexcept;
  void CommitGroup(std::span<Waiter* const> group) noexcept;

  // `uncommitted` are the changes of those ahead in the same group.
  absl::StatusOr<WriteOutcome> Admit(const WriteRequest& request,
                                     std::string_view uncommitted) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_);
  bool IsStillAbsent(const Tree& tree, const Absence& absence, std::string_view uncommitted) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_);

  absl::Status Commit(const WriteRequest& request, LogUse log_use) noexcept
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_);
  absl::Status SyncThen(Work work) ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_);

  Timeline& timeline_;
  LogSet& logs_;
  BufferSwitch& buffers_;
  WriteGate& gate_;

  alignas(kCacheLineBytes) Mutex commit_mutex_;
  std::atomic<Sequence> last_unlogged_{};

  // Never held together with the other.
  Mutex queue_mutex_;
  std::deque<Waiter*> queue_ ABSL_GUARDED_BY(queue_mutex_);
  bool has_leader_ ABSL_GUARDED_BY(queue_mutex_) = false;
  size_t leaving_ ABSL_GUARDED_BY(queue_mutex_) = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_WRITE_PIPELINE_H_
