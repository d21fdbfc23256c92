// Read-only databases and checkpoints, beside a writer that flushes and compacts all the time.

#ifndef SIFTDB_TESTS_SOAK_FOLLOWER_CHECK_H_
#define SIFTDB_TESTS_SOAK_FOLLOWER_CHECK_H_

#include "absl/status/status.h"
#include "tests/soak/trial.h"

namespace siftdb::test {

// The writer is another process. In each round a read-only open succeeds, sees all that was
// acknowledged before it, and still gives the same answers a round later. One more reader keeps up
// by `Refresh`, and its snapshots stay as they were. The caller must be its process's only thread.
absl::Status CheckReadersBesideAWriter(const Trial& trial);

// The writer is another thread. In each round a checkpoint holds whole batches, with all that were
// acknowledged before it.
absl::Status CheckCheckpointsBesideAWriter(const Trial& trial);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SOAK_FOLLOWER_CHECK_H_
