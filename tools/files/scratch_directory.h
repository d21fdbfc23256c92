// A directory of our own, which goes with this object unless it has been given its final name.

#ifndef SIFTDB_TOOLS_FILES_SCRATCH_DIRECTORY_H_
#define SIFTDB_TOOLS_FILES_SCRATCH_DIRECTORY_H_

#include <filesystem>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "db/files/output_path.h"

namespace siftdb::tools {

class ScratchDirectory {
 public:
  // Replaces what an earlier run may have left at `path`.
  static absl::StatusOr<std::unique_ptr<ScratchDirectory>> At(std::filesystem::path path);
  // Beside `target`, for `Publish`. `AlreadyExists` if something has that name.
  static absl::StatusOr<std::unique_ptr<ScratchDirectory>> ToBecome(
      const std::filesystem::path& target);

  explicit ScratchDirectory(std::filesystem::path path) : path_(std::move(path)) {}
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::filesystem::path& path() const { return path_; }

  // Atomically and durably.
  absl::Status Publish() const { return target_->Publish(path_.filename()); }

 private:
  const std::filesystem::path path_;
  std::optional<internal::OutputPath> target_;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_FILES_SCRATCH_DIRECTORY_H_
