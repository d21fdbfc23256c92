// A user's path as a name in an open directory, for making something there that appears whole.

#ifndef SIFTDB_DB_FILES_OUTPUT_PATH_H_
#define SIFTDB_DB_FILES_OUTPUT_PATH_H_

#include <filesystem>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

// `InvalidArgument` for one that no system call would take as it was meant.
absl::Status CheckPath(const std::filesystem::path& path);

struct OutputPath {
  std::shared_ptr<Directory> parent;
  std::string name;

  // `FailedPrecondition` if there is no such parent.
  static absl::StatusOr<OutputPath> Open(FileSystem& file_system,
                                         const std::filesystem::path& path);
  // Creates the parent if need be. `AlreadyExists` if the name is taken.
  static absl::StatusOr<OutputPath> ForNew(FileSystem& file_system,
                                           const std::filesystem::path& path);

  // Another each time.
  std::string TemporaryName() const;
  // Gives it this place's name, durably. If that fails it has its temporary name, as far as can be.
  absl::Status Publish(const std::string& temporary_name) const;
};

enum class IfEmpty { kRefuse, kFill };

// Has `fill` make a directory's contents, durably, under a temporary name, and then gives it the
// name `path`. A failure leaves nothing behind.
absl::Status MakeWholeDirectory(
    FileSystem& file_system, const std::filesystem::path& path, IfEmpty if_empty,
    absl::FunctionRef<absl::Status(const std::shared_ptr<Directory>&)> fill);

// Removes a directory that holds only files of ours. OK if there is none.
absl::Status DiscardDirectory(FileSystem& file_system, Directory& parent, const std::string& name);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FILES_OUTPUT_PATH_H_
