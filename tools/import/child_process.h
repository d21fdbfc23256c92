// Runs work in a process of its own. Another engine's library may crash on a damaged file, and has
// long calls that cannot be interrupted; the parent outlives either, and can clean up.

#ifndef SIFTDB_TOOLS_IMPORT_CHILD_PROCESS_H_
#define SIFTDB_TOOLS_IMPORT_CHILD_PROCESS_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace siftdb::tools {

// What `work` returns. A signal that `StopSignals` defers kills the child, and gives `Cancelled`.
// The child has gone on return. The caller must be the only thread.
absl::Status RunInChild(absl::FunctionRef<absl::Status()> work);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IMPORT_CHILD_PROCESS_H_
