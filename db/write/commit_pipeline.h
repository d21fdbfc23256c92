// Takes commits from any thread, gives them their order, logs them and makes them visible. Nothing
// else assigns or publishes a sequence number.
//
// Two things always hold. The log has the commits in the order of their numbers, and a number
// becomes visible only when all up to it have been applied. And whoever holds the commit lock does
// only its own work: every wait for a background job, and every callback, comes before or after.
//
// An unsynced commit takes a `CommitTurn`, as the work inside is shorter than waking a queued
// thread would be. Synced ones queue for a group commit: whoever finds none under way leads, and
// writes all that are waiting with one sync. The next group starts only once the members of the
// last have woken and left. Starting at once would keep the disk busier, but busy writers would
// then split into two groups that take turns, each paying for a sync of its own. A group without
// changes, as from `SyncLog`, lets go of the commit lock while it waits for the disk.

#ifndef SIFTDB_DB_WRITE_COMMIT_PIPELINE_H_
#define SIFTDB_DB_WRITE_COMMIT_PIPELINE_H_

#include <atomic>
#include <cstddef>
#include <deque>
#include <span>
#include <string_view>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/background/scheduler.h"
#include "db/catalog/catalog.h"
#include "db/format/wal_format.h"
#include "db/state/background_error.h"
#include "db/state/sequencer.h"
#include "db/version/column_family.h"
#include "db/wal/wal_set.h"
#include "db/write/commit.h"
#include "db/write/memtable_switch.h"
#include "db/write/value_separator.h"
#include "db/write/write_controller.h"
#include "util/base/prefetch.h"
#include "util/kv/entry.h"
#include "util/sync/lock_order.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class CommitPipeline {
 public:
  CommitPipeline(Sequencer& sequencer, WalSet& wals, const ValueSeparator& values, Catalog& catalog,
                 MemtableSwitch& memtables, WriteController& controller, Scheduler& scheduler,
                 BackgroundError& error)
      : sequencer_(sequencer),
        wals_(wals),
        values_(values),
        catalog_(catalog),
        memtables_(memtables),
        controller_(controller),
        scheduler_(scheduler),
        error_(error),
        last_assigned_(sequencer.visible()) {}

  // Returns the commit's last sequence number.
  absl::StatusOr<Sequence> Apply(const Commit& commit) {
    Outcome outcome = ApplyUnreported(commit);
    if (!outcome.ok()) [[unlikely]]
      scheduler_.ReportError();
    return outcome;
  }

  // Makes the families' active memtables immutable between two commits, and has them flushed.
  absl::Status SwitchMemtables(std::span<ColumnFamily* const> families,
                               MemtableSwitch::When when) noexcept;

  // With the background error set: returns once no commit is under way, and so none will be.
  void Drain() {
    const MutexLock group_lock(group_mutex_);
    const MutexLock lock(commit_mutex_);
  }

  // Lets the log show that there have been writes which skipped it, if it does not yet.
  absl::Status MarkUnlogged() {
    return has_unmarked_.load(std::memory_order_relaxed) ? Apply({}).status() : absl::OkStatus();
  }

  // The last that skipped the log, or 0.
  Sequence last_unlogged() const { return last_unlogged_.load(std::memory_order_relaxed); }
  // The logged writes up to here are durable.
  Sequence last_synced() const { return last_synced_; }

 private:
  // `Aborted`, with no message, is a failed precondition, and `Unavailable` a paused family.
  using Outcome = absl::StatusOr<Sequence>;

  struct Waiter {
    const Commit& commit;
    Outcome outcome = Sequence{};
    // Under the queue's mutex.
    bool done = false;
    Condition turn = {};  // its own, or each group would wake every waiter of the next
  };

  Outcome ApplyUnreported(const Commit& commit);
  absl::Status WaitUntilAdmitted(const Commit& commit);
  Outcome JoinGroup(const Commit& commit) noexcept;
  void CommitGroup(std::span<Waiter* const> group) noexcept;
  absl::Status SyncBesideWriters() ABSL_EXCLUSIVE_LOCKS_REQUIRED(group_mutex_, commit_mutex_);
  Outcome ApplyEdit(const Commit& commit) noexcept;

  // `uncommitted` are the changes of those ahead in the same group.
  absl::Status Check(const Commit& commit, std::string_view uncommitted) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_);

  absl::Status StoreValues(const Commit& commit) ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_);
  absl::Status Append(WalRecordType type, Sequence first, std::string_view body) noexcept
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_);
  // Returns `outcome`. A failure gives up at least the next `sequence_count` numbers.
  absl::Status NoteLogged(absl::Status outcome, size_t sequence_count) noexcept
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_);
  Sequence Insert(const Commit& commit, Memtable::Place first) noexcept
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(commit_mutex_);

  Sequencer& sequencer_;
  WalSet& wals_;
  const ValueSeparator& values_;
  Catalog& catalog_;
  MemtableSwitch& memtables_;
  WriteController& controller_;
  Scheduler& scheduler_;
  BackgroundError& error_;

  alignas(kCacheLineBytes) Mutex commit_mutex_{LockRank::kCommit};
  Sequence last_assigned_ ABSL_GUARDED_BY(commit_mutex_);
  std::atomic<Sequence> last_unlogged_{};
  std::atomic<Sequence> last_synced_{};
  std::atomic<bool> has_unmarked_ = false;  // a write has skipped the log since its last record

  std::atomic<int> sleepers_ = 0;

  Mutex group_mutex_{LockRank::kGroupCommit};  // the leader's, for `Drain` to wait on
  Mutex queue_mutex_;
  std::deque<Waiter*> queue_ ABSL_GUARDED_BY(queue_mutex_);
  bool has_leader_ ABSL_GUARDED_BY(queue_mutex_) = false;
  size_t leaving_ ABSL_GUARDED_BY(queue_mutex_) = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_COMMIT_PIPELINE_H_
