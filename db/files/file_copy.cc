#include "db/files/file_copy.h"

#include <algorithm>
#include <memory>
#include <string_view>

#include "table/blob/value_file_format.h"
#include "util/base/hash.h"

namespace siftdb::internal {
namespace {

absl::StatusOr<ContentHash> ForEachPiece(const FileSource& source,
                                         absl::FunctionRef<absl::Status(std::string_view)> visit) {
  constexpr uint64_t kPieceBytes = uint64_t{1} << 20;
  XXH3_state_t hash;
  XXH3_64bits_reset(&hash);
  std::string piece;
  for (uint64_t offset = 0; offset < source.size_bytes; offset += piece.size()) {
    piece.resize(std::min(kPieceBytes, source.size_bytes - offset));
    SIFTDB_RETURN_IF_ERROR(source.read(offset, piece));
    XXH3_64bits_update(&hash, piece.data(), piece.size());
    SIFTDB_RETURN_IF_ERROR(visit(piece));
  }
  return ContentHash{XXH3_64bits_digest(&hash)};
}

}  // namespace

absl::StatusOr<FileSource> FileSource::Open(Directory& directory, const std::string& name) {
  SIFTDB_ASSIGN_OR_RETURN(const std::shared_ptr<ReadableFile> file,
                          directory.Open(name, ReadMode::kCached));
  SIFTDB_ASSIGN_OR_RETURN(const uint64_t size_bytes, file->Size());
  const std::filesystem::path path = directory.path() / name;
  return FileSource{path, size_bytes, [file, path](uint64_t offset, std::span<char> buffer) {
                      return ReadExactly(*file, path, offset, buffer);
                    }};
}

absl::StatusOr<ContentHash> HashFile(const FileSource& source, PieceListener listener) {
  return ForEachPiece(source, [&](std::string_view piece) { return listener(piece.size()); });
}

absl::StatusOr<ContentHash> CopyFile(const FileSource& source, Directory& directory,
                                     const std::string& name, PieceListener listener) {
  SIFTDB_ASSIGN_OR_RETURN(const auto file, directory.Create(name, WriteMode::kBulk));
  SIFTDB_ASSIGN_OR_RETURN(const ContentHash hash, ForEachPiece(source, [&](std::string_view piece) {
                            SIFTDB_RETURN_IF_ERROR(file->Append(piece, {}));
                            return listener(piece.size());
                          }));
  SIFTDB_RETURN_IF_ERROR(file->Sync());
  return hash;
}

}  // namespace siftdb::internal
