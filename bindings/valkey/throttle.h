// Slows writers down by holding back their replies, so that the server's thread need not wait for
// the disk, and goes on with reads, other keys and the cluster's heartbeats. For that thread.
//
// The write itself is made and replicated at once. One that was put off would have to be checked
// again for all that the server checks: its slot may have moved, or a failover begun.

#ifndef SIFTDB_BINDINGS_VALKEY_THROTTLE_H_
#define SIFTDB_BINDINGS_VALKEY_THROTTLE_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "bindings/valkey/server/api.h"
#include "bindings/valkey/storage/collection.h"
#include "bindings/valkey/storage/pending_copy.h"
#include "bindings/valkey/storage/pressure.h"

namespace siftdb::valkey {

class Throttle {
 public:
  // Unless it `is_forced`, it does nothing on a server that is unsafe to block clients on.
  Throttle(Pressure& pressure, bool is_forced);

  // Has `reply` answer a write to `written`, which is null if that key is gone. The client gets the
  // answer later if the disk lags and the server lets it wait.
  void Reply(Context* context, const Collection* written, absl::FunctionRef<void(Context*)> reply);

  uint64_t held_count() const { return held_count_; }

 private:
  struct Waiter {
    BlockedClient* client;
    std::shared_ptr<const PendingCopy> copy;  // may be null
    std::chrono::steady_clock::time_point until;
  };

  bool Lags(const PendingCopy* copy) const;
  void ReleaseLater(Context* context);
  void Release(Context* context);

  Pressure& pressure_;
  const bool is_on_;
  std::vector<Waiter> waiters_;  // a timer is set while there are any
  uint64_t held_count_ = 0;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_THROTTLE_H_
