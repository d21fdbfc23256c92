// What the implementations of `FileSystem` have in common, so that they answer alike.

#ifndef SIFTDB_UTIL_FS_PATHS_H_
#define SIFTDB_UTIL_FS_PATHS_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace siftdb::internal {

// The steps to `path` in a tree that has no symbolic links, and whose root is the working
// directory.
inline std::vector<std::string> NamesFromRoot(const std::filesystem::path& path) {
  std::vector<std::string> names;
  for (const auto& part : ("/" / path).lexically_normal().relative_path()) {
    if (!part.empty()) names.push_back(part);
  }
  return names;
}

inline absl::Status NameTakenError(const std::filesystem::path& path) {
  return absl::AlreadyExistsError(path.native() + " already exists");
}

inline absl::Status NotADirectoryError(const std::filesystem::path& path) {
  return absl::FailedPreconditionError(path.native() + " is not a directory");
}

inline absl::Status NotEmptyError(const std::filesystem::path& path) {
  return absl::FailedPreconditionError(path.native() + " is not empty");
}

inline absl::Status LockedError(const std::filesystem::path& path) {
  return absl::UnavailableError(path.native() + " is locked by another writer");
}

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FS_PATHS_H_
