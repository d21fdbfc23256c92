// Going through a whole file in pieces, to copy it or to check it.

#ifndef SIFTDB_DB_FILES_FILE_COPY_H_
#define SIFTDB_DB_FILES_FILE_COPY_H_

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "util/base/status.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

// XXH3 of all of a file.
enum class ContentHash : uint64_t {};

// A file that does not change, and that stays readable as long as this exists.
struct FileSource {
  std::filesystem::path path;
  uint64_t size_bytes = 0;
  std::function<absl::Status(uint64_t offset, std::span<char> buffer)> read;

  static absl::StatusOr<FileSource> Open(Directory& directory, const std::string& name);
};

// An error from either stops the work.
using PieceVisitor = absl::FunctionRef<absl::Status(std::string_view piece)>;
using PieceListener = absl::FunctionRef<absl::Status(uint64_t piece_bytes)>;

// The copy's contents are synced, though not its name. A failure may leave part of it.
absl::Status CopyFile(const FileSource& source, Directory& directory, const std::string& name,
                      PieceVisitor visit);

// Given a `directory`, it also copies the file there as it goes.
absl::StatusOr<ContentHash> HashFile(const FileSource& source, PieceListener listener,
                                     Directory* directory = nullptr, const std::string& name = {});

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FILES_FILE_COPY_H_
