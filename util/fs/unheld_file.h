// A file that is opened anew for each read, for when there are more files than descriptors.

#ifndef SIFTDB_UTIL_FS_UNHELD_FILE_H_
#define SIFTDB_UTIL_FS_UNHELD_FILE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>

#include "absl/status/statusor.h"
#include "util/base/status.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

class UnheldFile final : public ReadableFile {
 public:
  using Opener = std::function<absl::StatusOr<std::shared_ptr<const ReadableFile>>()>;

  explicit UnheldFile(Opener open) : open_(std::move(open)) {}

  absl::StatusOr<size_t> ReadAt(uint64_t offset, std::span<char> buffer) const override {
    SIFTDB_ASSIGN_OR_RETURN(const auto file, open_());
    return file->ReadAt(offset, buffer);
  }
  absl::StatusOr<uint64_t> Size() const override {
    SIFTDB_ASSIGN_OR_RETURN(const auto file, open_());
    return file->Size();
  }

 private:
  const Opener open_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FS_UNHELD_FILE_H_
