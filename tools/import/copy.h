// Copies a LevelDB or RocksDB database into a new one of ours.

#ifndef SIFTDB_TOOLS_IMPORT_COPY_H_
#define SIFTDB_TOOLS_IMPORT_COPY_H_

#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "tools/import/source.h"

namespace siftdb::tools {

// `target` appears whole and durable, or not at all, and `source` never changes. `library` is the
// file of the source's engine. It forks, so the caller must be the only thread.
absl::Status Import(const Source& source, const std::filesystem::path& target,
                    const std::optional<std::string>& library);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IMPORT_COPY_H_
