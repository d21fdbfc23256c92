#include "table/format/block_frame.h"

#include <algorithm>
#include <memory>
#include <optional>

#include "table/format/columns.h"
#include "table/format/data_block.h"
#include "util/base/coding.h"
#include "util/base/hash.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

constexpr uint8_t kInColumns = 4;

// Longer rows have matches enough as they are, and are read sooner that way.
constexpr size_t kMaxRowBytesInColumns = 16;

void AppendChecksum(size_t frame_start, TableId table, uint64_t offset, std::string& out) {
  AppendFixed(out, Checksum(std::string_view(out).substr(frame_start), Raw(table) + offset));
}

// Nothing unless the data block has tiny, equal rows.
std::optional<Grid> GridOf(std::string_view contents) {
  DataBlock rows;
  const size_t row_bytes = rows.Parse(contents) ? rows.row_bytes() : 0;
  if (row_bytes == 0 || row_bytes > kMaxRowBytesInColumns) return std::nullopt;
  const size_t rows_in_line = (kLeastQuickWidth + row_bytes - 1) / row_bytes;
  // The last row may be of any size, and only shifts the columns.
  return Grid{static_cast<uint16_t>((rows.row_count() - 1) / rows_in_line),
              static_cast<uint8_t>(rows_in_line * row_bytes)};
}

// Appends all of a frame but its checksum, or returns false and appends nothing.
bool AppendInColumns(std::string_view contents, Grid grid, Codec codec, std::string& out) {
  const auto columns = std::make_unique_for_overwrite<char[]>(contents.size());
  ToColumns(contents, grid, columns.get());
  const size_t start = out.size();
  AppendCompressed(codec, {columns.get(), contents.size()}, out);
  if (out.size() - start > contents.size() / 2) {
    out.resize(start);
    return false;
  }
  AppendFixed(out, grid.height);
  AppendFixed(out, grid.width);
  AppendFixed(out, static_cast<uint8_t>(kInColumns | Raw(codec)));
  return true;
}

absl::StatusOr<BlockRef> Uncompressed(Codec codec, std::string_view stored) {
  SIFTDB_ASSIGN_OR_RETURN(const size_t size, UncompressedSize(codec, stored));
  BlockRef block = Block::Allocate(size);
  SIFTDB_RETURN_IF_ERROR(Uncompress(codec, stored, block->buffer()));
  return block;
}

absl::StatusOr<BlockRef> DecodeColumns(Codec codec, std::string_view stored) {
  constexpr size_t kGridBytes = sizeof(Grid::height) + sizeof(Grid::width);
  ByteReader reader(stored);
  const std::string_view compressed =
      reader.Bytes(stored.size() - std::min(stored.size(), kGridBytes));
  const Grid grid{reader.Fixed<uint16_t>(), reader.Fixed<uint8_t>()};
  SIFTDB_ASSIGN_OR_RETURN(const BlockRef columns, Uncompressed(codec, compressed));
  if (grid.size_bytes() > columns->bytes().size())
    return absl::DataLossError("a block's columns do not fit in it");
  BlockRef block = Block::Allocate(columns->bytes().size());
  FromColumns(columns->bytes(), grid, block->buffer().data());
  return block;
}

// The codec, if the byte says that the contents are in columns.
std::optional<Codec> CodecOfColumns(uint8_t codec_byte) {
  const auto codec = static_cast<Codec>(codec_byte ^ kInColumns);
  return codec == Codec::kSnappy || codec == Codec::kZstd ? std::optional(codec) : std::nullopt;
}

}  // namespace

void AppendFrame(std::string_view contents, Codec codec, TableId table, uint64_t offset,
                 std::string& out) {
  const size_t start = out.size();
  const Codec used = AppendCompressed(codec, contents, out);
  AppendFixed(out, used);
  AppendChecksum(start, table, offset, out);
}

void AppendDataFrame(std::string_view contents, Codec codec, TableId table, uint64_t offset,
                     std::string& out) {
  const size_t start = out.size();
  const std::optional<Grid> grid = codec != Codec::kNone ? GridOf(contents) : std::nullopt;
  if (grid.has_value() && AppendInColumns(contents, *grid, codec, out))
    return AppendChecksum(start, table, offset, out);
  AppendFrame(contents, codec, table, offset, out);
}

void AppendFrameCopy(std::string_view frame, TableId table, uint64_t offset, std::string& out) {
  frame.remove_suffix(sizeof(uint64_t));
  out.append(frame);
  AppendFixed(out, Checksum(frame, Raw(table) + offset));
}

bool IsKnownEncoding(uint8_t codec_byte) {
  return codec_byte <= Raw(Codec::kZstd) || CodecOfColumns(codec_byte).has_value();
}

absl::Status CheckFrame(std::string_view frame, TableId table, uint64_t offset) {
  if (frame.size() < kBlockTrailerBytes) return absl::DataLossError("a block is cut short");
  const std::string_view checked = frame.substr(0, frame.size() - sizeof(uint64_t));
  if (LoadFixed<uint64_t>(checked.end()) != Checksum(checked, Raw(table) + offset)) {
    return absl::DataLossError("a block fails its checksum");
  }
  return absl::OkStatus();
}

absl::StatusOr<BlockRef> DecodeFrame(std::string_view frame, TableId table, uint64_t offset) {
  SIFTDB_RETURN_IF_ERROR(CheckFrame(frame, table, offset));
  const std::string_view stored = frame.substr(0, frame.size() - kBlockTrailerBytes);
  const auto codec_byte = LoadFixed<uint8_t>(stored.end());
  if (const std::optional<Codec> codec = CodecOfColumns(codec_byte))
    return DecodeColumns(*codec, stored);
  return Uncompressed(static_cast<Codec>(codec_byte), stored);
}

}  // namespace siftdb::internal
