// Reading and replacing files that the user names.

#ifndef SIFTDB_TOOLS_FILES_WHOLE_FILE_H_
#define SIFTDB_TOOLS_FILES_WHOLE_FILE_H_

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "util/fs/file_system.h"
#include "util/fs/posix/descriptor.h"

namespace siftdb::tools {

// The same failure, with the path before its message.
absl::Status About(const std::string& path, const absl::Status& failure);

// For reading at any offset.
absl::StatusOr<std::unique_ptr<internal::ReadableFile>> OpenForReading(const std::string& path);

// Reads a pipe too. A file that cannot be opened is `InvalidArgument`.
// `wants_rest`, if given, sees the first bytes, and can make them the whole result.
absl::StatusOr<std::string> ReadFile(
    const std::string& path, const std::function<bool(std::string_view start)>& wants_rest = {});

// Files that cannot be asked count for nothing.
uint64_t TotalFileBytes(std::span<const std::filesystem::path> paths);

// Another each time, and marked like all else that `kill -9` may leave behind.
std::string TemporaryFileName();

// Whatever happens, the file has its old contents or all of the new. OK means durable. A symbolic
// link is followed, and an existing file keeps its permissions.
absl::Status ReplaceFile(const std::string& path, std::string_view contents);

// Waits until no other process has this for a file in the same directory. It is the directory that
// is locked, since replacing the file would leave a lock on it behind.
absl::StatusOr<internal::Descriptor> LockForUpdate(const std::string& path);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_FILES_WHOLE_FILE_H_
