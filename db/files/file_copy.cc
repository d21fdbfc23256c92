#include "db/files/file_copy.h"

#include <algorithm>
#include <memory>
#include <string_view>

#include "table/blob/value_file_format.h"
#include "util/base/hash.h"

namespace siftdb::internal {
namespace {

absl::Status ForEachPiece(const FileSource& source, PieceVisitor visit) {
  constexpr uint64_t kPieceBytes = uint64_t{1} << 20;
  std::string piece;
  for (uint64_t offset = 0; offset < source.size_bytes; offset += piece.size()) {
    piece.resize(std::min(kPieceBytes, source.size_bytes - offset));
    SIFTDB_RETURN_IF_ERROR(source.read(offset, piece));
    SIFTDB_RETURN_IF_ERROR(visit(piece));
  }
  return absl::OkStatus();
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

absl::Status CopyFile(const FileSource& source, Directory& directory, const std::string& name,
                      PieceVisitor visit) {
  SIFTDB_ASSIGN_OR_RETURN(const auto file, directory.Create(name, WriteMode::kBulk));
  SIFTDB_RETURN_IF_ERROR(ForEachPiece(source, [&](std::string_view piece) {
    SIFTDB_RETURN_IF_ERROR(file->Append(piece, {}));
    return visit(piece);
  }));
  return file->Sync();
}

absl::StatusOr<ContentHash> HashFile(const FileSource& source, PieceListener listener,
                                     Directory* directory, const std::string& name) {
  XXH3_state_t hash;
  XXH3_64bits_reset(&hash);
  const auto add = [&](std::string_view piece) {
    XXH3_64bits_update(&hash, piece.data(), piece.size());
    return listener(piece.size());
  };
  SIFTDB_RETURN_IF_ERROR(directory != nullptr ? CopyFile(source, *directory, name, add)
                                              : ForEachPiece(source, add));
  return ContentHash{XXH3_64bits_digest(&hash)};
}

}  // namespace siftdb::internal
