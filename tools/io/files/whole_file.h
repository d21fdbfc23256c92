// Reading and replacing files that the user names.

#ifndef SIFTDB_TOOLS_IO_FILES_WHOLE_FILE_H_
#define SIFTDB_TOOLS_IO_FILES_WHOLE_FILE_H_

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace siftdb::tools {

// The same failure, with the path before its message.
absl::Status About(const std::string& path, const absl::Status& failure);

struct FileCloser {
  void operator()(std::FILE* file) const {
    if (file != stdin) std::fclose(file);
  }
};
using OpenFile = std::unique_ptr<std::FILE, FileCloser>;

// A file, or a directory. `InvalidArgument` if it cannot be: the name may be mistyped.
absl::StatusOr<OpenFile> OpenForReading(const std::string& path);

// Reads a pipe too.  `wants_rest`, if given, sees the first bytes, and can make them the whole
// result.
absl::StatusOr<std::string> ReadFile(
    const std::string& path, const std::function<bool(std::string_view start)>& wants_rest = {});

// Of a file, or of the tables and logs in a directory. What cannot be asked counts for nothing.
uint64_t BytesAt(const std::filesystem::path& path);

// Whether `path`, which need not exist, is `directory` or lies in it.
bool IsWithin(const std::filesystem::path& path, const std::filesystem::path& directory);

// Runs `work` with an empty directory at `path`, in place of what an earlier run may have left.
absl::Status WithScratchDirectory(const std::filesystem::path& path,
                                  absl::FunctionRef<absl::Status()> work);

// Whatever happens, the file has its old contents or all of the new. OK means durable. A symbolic
// link is followed, and an existing file keeps its permissions.
absl::Status ReplaceFile(const std::string& path, std::string_view contents);

// Waits until no other process has this for a file in the same directory. It is the directory that
// is locked, since replacing the file would leave a lock on it behind.
absl::StatusOr<OpenFile> LockForUpdate(const std::string& path);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_FILES_WHOLE_FILE_H_
