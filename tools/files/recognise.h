// Tells what is at a path that the user has named, by its contents before its name.

#ifndef SIFTDB_TOOLS_FILES_RECOGNISE_H_
#define SIFTDB_TOOLS_FILES_RECOGNISE_H_

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace siftdb::tools {

enum class PathKind { kDirectory, kTable, kLog };

// `InvalidArgument` for anything else, saying what it is and what to do with it. A damaged table or
// log is known by its extension.
absl::StatusOr<PathKind> Recognise(const std::string& path);

// If the path is a RocksDB or LevelDB database or one of their files, says how to import that.
absl::Status RefuseOtherStores(const std::filesystem::path& path);

// Whether a file that begins with `start` is worth reading to its end as a standalone filter.
bool MayBeFilter(const std::filesystem::path& path, std::string_view start);

// For a path that is about to be overwritten: refuses a file of any database, ours too.
absl::Status RefuseDatabaseFile(const std::filesystem::path& path);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_FILES_RECOGNISE_H_
