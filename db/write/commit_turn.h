// Holds the commit lock for one unsynced commit.
//
// Writers that do nothing but write are fastest one at a time, in long turns. Handing the lock over
// after each commit would move the memtable's hot lines between cores, and cost its holder a system
// call to wake the next. So a busy writer that finds another one busy sleeps on a timer, for longer
// the more of them there are, and then takes over. A writer that has been away just takes the lock.

#ifndef SIFTDB_DB_WRITE_COMMIT_TURN_H_
#define SIFTDB_DB_WRITE_COMMIT_TURN_H_

#include <atomic>
#include <chrono>

#include "db/state/sequencer.h"
#include "util/kv/entry.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class ABSL_SCOPED_LOCKABLE CommitTurn {
 public:
  // `sleepers` counts the writers that wait for a turn at this lock.
  CommitTurn(Mutex& mutex, const Sequencer& sequencer, std::atomic<int>& sleepers)
      ABSL_EXCLUSIVE_LOCK_FUNCTION(mutex) ABSL_NO_THREAD_SAFETY_ANALYSIS : mutex_(mutex),
                                                                           sequencer_(sequencer) {
    if (!mutex.TryLock()) [[unlikely]]
      Await(sleepers);
  }
  CommitTurn(const CommitTurn&) = delete;
  CommitTurn& operator=(const CommitTurn&) = delete;
  ~CommitTurn() ABSL_UNLOCK_FUNCTION() {
    last_own_ = sequencer_.visible();
    mutex_.Unlock();
  }

 private:
  void Await(std::atomic<int>& sleepers) ABSL_NO_THREAD_SAFETY_ANALYSIS;
  bool TryToLock(int tries, std::chrono::nanoseconds pause) ABSL_NO_THREAD_SAFETY_ANALYSIS;

  static inline thread_local Sequence last_own_{};

  Mutex& mutex_;
  const Sequencer& sequencer_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_COMMIT_TURN_H_
