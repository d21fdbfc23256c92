// Goes slowly round the keys while any have members that expire. It settles their counts, so that
// `SIFT.COUNT` has little left to do, and on a primary it removes the keys that have become empty.

#ifndef SIFTDB_BINDINGS_VALKEY_SWEEPER_H_
#define SIFTDB_BINDINGS_VALKEY_SWEEPER_H_

#include "absl/status/status.h"
#include "bindings/valkey/keyspace.h"
#include "bindings/valkey/server/api.h"
#include "bindings/valkey/storage/store.h"

namespace siftdb::valkey {

class Sweeper {
 public:
  explicit Sweeper(Store& store) : store_(store) {}

  // For a key that may be empty though it has no member left to expire.
  void RequestRound() { requested_rounds_ = 2; }  // the present one may be past the key

  // Works for about a millisecond, in the server's thread.
  absl::Status Step(Context* context);

 private:
  Store& store_;
  KeyspaceWalk walk_;
  int requested_rounds_ = 0;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_SWEEPER_H_
