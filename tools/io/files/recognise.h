// Tells what is at a path that the user has named, by its contents before its name.

#ifndef SIFTDB_TOOLS_IO_FILES_RECOGNISE_H_
#define SIFTDB_TOOLS_IO_FILES_RECOGNISE_H_

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "db/api/admin.h"

namespace siftdb::tools {

// `kTable`, `kLog`, or nothing for a directory. `InvalidArgument` for anything else, saying what to
// do with it. A damaged table or log is known by its extension.
absl::StatusOr<std::optional<admin::FileType>> Recognise(const std::string& path);

// If the path is a RocksDB or LevelDB database or one of their files, says how to import that.
absl::Status RefuseOtherStores(const std::filesystem::path& path);

// Whether a file that begins with `start` is worth reading to its end as a standalone filter.
bool MayBeFilter(const std::filesystem::path& path, std::string_view start);

// For a path that is about to be overwritten: refuses a file of any database, ours too.
absl::Status RefuseDatabaseFile(const std::filesystem::path& path);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_FILES_RECOGNISE_H_
