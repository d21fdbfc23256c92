// Removes a database, and nothing that is not part of it.

#ifndef SIFTDB_DB_ENGINE_DESTROY_H_
#define SIFTDB_DB_ENGINE_DESTROY_H_

#include <filesystem>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

// The manifest goes last, so a run that is cut short leaves something that says what it was, and
// that another run finishes. `is_wanted` is asked once no writer can come any more, and spares it.
absl::Status DestroyDatabase(
    const std::filesystem::path& path, FileSystem& file_system,
    absl::FunctionRef<bool()> is_wanted = [] { return false; });

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ENGINE_DESTROY_H_
