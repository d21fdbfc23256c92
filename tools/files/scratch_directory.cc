#include "tools/files/scratch_directory.h"

#include <system_error>
#include <utility>

#include "util/base/status.h"

namespace siftdb::tools {

absl::StatusOr<std::unique_ptr<ScratchDirectory>> ScratchDirectory::At(std::filesystem::path path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
  SIFTDB_RETURN_IF_ERROR(internal::PosixFileSystem().CreateDirectories(path));
  return std::make_unique<ScratchDirectory>(std::move(path));
}

absl::StatusOr<std::unique_ptr<ScratchDirectory>> ScratchDirectory::ToBecome(
    const std::filesystem::path& target) {
  SIFTDB_ASSIGN_OR_RETURN(internal::OutputPath place,
                          internal::OutputPath::ForNew(internal::PosixFileSystem(), target));
  SIFTDB_ASSIGN_OR_RETURN(auto scratch, At(place.parent->path() / place.TemporaryName()));
  scratch->target_ = std::move(place);
  return scratch;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace siftdb::tools
