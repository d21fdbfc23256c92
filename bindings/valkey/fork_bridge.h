// Lets a forked child read the collections as they were at the fork.
//
// The child cannot use the database, whose threads and descriptors it lacks. So the parent takes a
// snapshot just before it forks, and a thread of its own sends the child each collection that it
// asks for, over a socket. A checkpoint for the child to open would also be exact, but would hold
// the server while it wrote out the write buffers, and would fail on a full disk.
//
// The server saves keys in an order of its own, so each costs a round trip and a seek. A child that
// meets many small ones asks for all of those at once.

#ifndef SIFTDB_BINDINGS_VALKEY_FORK_BRIDGE_H_
#define SIFTDB_BINDINGS_VALKEY_FORK_BRIDGE_H_

#include "absl/status/status.h"
#include "bindings/valkey/storage/layout.h"
#include "bindings/valkey/storage/store.h"
#include "bindings/valkey/storage/view.h"

namespace siftdb::valkey {

// For every later fork by the calling thread. `store` must never be destroyed. `on_error` is told,
// in another thread, of each read that fails.
absl::Status BridgeForks(Store& store, void (*on_error)(const absl::Status&));

bool IsForkedChild();

// `View::Export`, for the child.
absl::Status ExportFromParent(CollectionId id, ChunkSink sink);

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_FORK_BRIDGE_H_
