// Runs work in a process of its own. Another engine's library may crash on a damaged file, and has
// long calls that cannot be interrupted; the parent outlives either, and can clean up.

#ifndef SIFTDB_TOOLS_IMPORT_CHILD_PROCESS_H_
#define SIFTDB_TOOLS_IMPORT_CHILD_PROCESS_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace siftdb::tools {

// What `work` returns. A signal that `StopSignals` defers kills the child, and gives `Cancelled`.
// The child has gone on return. The caller must be the only thread.
absl::StatusOr<std::string> RunInChild(absl::FunctionRef<absl::StatusOr<std::string>()> work);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IMPORT_CHILD_PROCESS_H_
