// Why the database refuses to change, if it does. Safe to share between threads.
//
// After a failed write or sync, the files no longer say what memory does. The error then stays, for
// writers and background jobs alike, until `Resume` has made new files. Being read-only or closed
// is such an error too, so that a write has one thing to check.

#ifndef SIFTDB_DB_STATE_BACKGROUND_ERROR_H_
#define SIFTDB_DB_STATE_BACKGROUND_ERROR_H_

#include <atomic>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "util/base/process.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class BackgroundError {
 public:
  bool ok() const { return ok_.load(std::memory_order_acquire) && !in_forked_child(); }
  bool in_forked_child() const { return fork_.in_child(); }

  absl::Status status() const {
    if (ok()) [[likely]]
      return absl::OkStatus();
    // Before any lock, which a thread that was not forked may hold.
    if (in_forked_child())
      return absl::FailedPreconditionError("the database was opened by the parent of this process");
    const MutexLock lock(mutex_);
    return cause_;
  }

  // Returns `outcome`, which becomes the error if it is the first failure.
  absl::Status Record(absl::Status outcome) {
    if (outcome.ok()) [[likely]]
      return outcome;
    const MutexLock lock(mutex_);
    if (ok_.exchange(false)) cause_ = unreported_ = outcome;
    return outcome;
  }

  // The failure that has become the error, for one caller to tell the user of; OK for the others.
  absl::Status TakeUnreported() {
    if (in_forked_child()) return absl::OkStatus();
    const MutexLock lock(mutex_);
    return std::exchange(unreported_, absl::OkStatus());
  }

  void MarkUnreported() {
    const MutexLock lock(mutex_);
    unreported_ = cause_;
  }

  // Replaces the error, or ends it if `cause` is OK. Returns the one before.
  absl::Status Reset(absl::Status cause) {
    const MutexLock lock(mutex_);
    ok_ = cause.ok();
    return std::exchange(cause_, std::move(cause));
  }

 private:
  std::atomic<bool> ok_ = true;
  const ForkDetector fork_;
  mutable Mutex mutex_;
  absl::Status cause_ ABSL_GUARDED_BY(mutex_);
  absl::Status unreported_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_STATE_BACKGROUND_ERROR_H_
