// The standard mutex, annotated for Clang's -Wthread-safety. `absl::Mutex` has the annotations,
// but ThreadSanitizer cannot see into a packaged Abseil and would report races around every lock.

#ifndef SIFTDB_UTIL_SYNC_MUTEX_H_
#define SIFTDB_UTIL_SYNC_MUTEX_H_

#include <condition_variable>
#include <mutex>

#include "absl/base/thread_annotations.h"
#include "util/sync/lock_order.h"

namespace siftdb::internal {

class ABSL_LOCKABLE Mutex {
 public:
  Mutex() = default;
  explicit Mutex(LockRank rank) : rank_(rank) {}

  void Lock() ABSL_EXCLUSIVE_LOCK_FUNCTION() {
    NoteLocking(rank_);
    mutex_.lock();
  }
  bool TryLock() ABSL_EXCLUSIVE_TRYLOCK_FUNCTION(true) {
    if (!mutex_.try_lock()) return false;
    NoteLocking(rank_);
    return true;
  }

  void Unlock() ABSL_UNLOCK_FUNCTION() {
    NoteUnlocking(rank_);
    mutex_.unlock();
  }

 private:
  friend class Condition;

  std::mutex mutex_;
  const LockRank rank_ = LockRank::kLeaf;
};

class ABSL_SCOPED_LOCKABLE MutexLock {
 public:
  explicit MutexLock(Mutex& mutex) ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) : mutex_(mutex) {
    mutex_.Lock();
  }
  MutexLock(const MutexLock&) = delete;
  MutexLock& operator=(const MutexLock&) = delete;
  ~MutexLock() ABSL_UNLOCK_FUNCTION() { mutex_.Unlock(); }

 private:
  Mutex& mutex_;
};

class Condition {
 public:
  // May return without a notification, so call it in a loop.
  void Wait(Mutex& mutex) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    condition_.wait(lock);  // NOLINT(bugprone-spuriously-wake-up-functions)
    lock.release();
  }
  // The same, but false once `deadline` has passed.
  bool WaitUntil(Mutex& mutex, std::chrono::steady_clock::time_point deadline)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex) {
    std::unique_lock lock(mutex.mutex_, std::adopt_lock);
    // NOLINTNEXTLINE(bugprone-spuriously-wake-up-functions)
    const std::cv_status status = condition_.wait_until(lock, deadline);
    lock.release();
    return status == std::cv_status::no_timeout;
  }

  void NotifyAll() { condition_.notify_all(); }

 private:
  std::condition_variable condition_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_SYNC_MUTEX_H_
