// Keeps optimistic commits from starving. One that has failed many times claims the families that
// it reads, and other threads' writes to those wait until it is through. Safe to share between
// threads.
//
// A claim is a lease and not a lock, because its holder runs a user's code, which may itself be
// waiting for another thread's write. Claims are granted in the order of asking. A writer waits for
// one claim only, so a long line of them cannot starve it either.

#ifndef SIFTDB_DB_WRITE_PRECEDENCE_H_
#define SIFTDB_DB_WRITE_PRECEDENCE_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "db/version/column_family.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class Precedence {
 public:
  enum class Ticket : uint64_t {};

  // Returns once it is the caller's turn.
  Ticket Claim(ColumnFamilies families, std::chrono::nanoseconds lease);
  bool IsHeld(Ticket ticket);
  // Does nothing if the lease has run out.
  void Release(Ticket ticket);

  // For a writer to a family that `is_claimed`.
  void GiveWay();

 private:
  using TimePoint = std::chrono::steady_clock::time_point;

  // May return early, so call it in a loop.
  void AwaitEndOfTurn() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void EndTurn() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Mutex mutex_;
  Condition changed_;
  Ticket next_ticket_ ABSL_GUARDED_BY(mutex_){};
  Ticket turn_ ABSL_GUARDED_BY(mutex_){};
  // Of the claim whose turn it is, once its thread has taken that up.
  std::optional<TimePoint> expiry_ ABSL_GUARDED_BY(mutex_);
  std::thread::id holder_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::weak_ptr<ColumnFamily>> claimed_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_PRECEDENCE_H_
