// Whether the database may change, and if not, why. Safe to share between threads.
//
// After a failed write or sync, the files no longer say what memory does. The gate then stays shut,
// for writers and background jobs alike, until `Resume` has made new ones.

#ifndef SIFTDB_DB_WRITE_GATE_H_
#define SIFTDB_DB_WRITE_GATE_H_

#include <atomic>
#include <utility>

#include "absl/status/status.h"
#include "util/base/process.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class WriteGate {
 public:
  bool is_open() const { return open_.load(std::memory_order_acquire) && !in_forked_child(); }
  bool in_forked_child() const { return fork_.in_child(); }

  absl::Status status() const {
    if (is_open()) [[likely]]
      return absl::OkStatus();
    // Before any lock, which a thread that was not forked may hold.
    if (in_forked_child()) {
      return absl::FailedPreconditionError("the database was opened by the parent of this process");
    }
    const MutexLock lock(mutex_);
    return cause_;
  }

  // Returns `outcome`, having shut the gate if it is the first failure.
  absl::Status ShutOnError(absl::Status outcome) {
    if (!outcome.ok()) [[unlikely]]
      Shut(outcome);
    return outcome;
  }

  // False, with nothing changed, if it was shut already.
  bool Shut(const absl::Status& cause) {
    const MutexLock lock(mutex_);
    if (!open_.exchange(false)) return false;
    cause_ = cause;
    return true;
  }

  // Shuts the gate with this cause, or opens it if that is OK. Returns the cause before.
  absl::Status Reset(absl::Status cause) {
    const MutexLock lock(mutex_);
    open_ = cause.ok();
    return std::exchange(cause_, std::move(cause));
  }

 private:
  std::atomic<bool> open_ = true;
  const ForkDetector fork_;
  mutable Mutex mutex_;
  absl::Status cause_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_GATE_H_
