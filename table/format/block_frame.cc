#include "table/format/block_frame.h"

#include "util/base/coding.h"
#include "util/base/hash.h"
#include "util/base/status.h"

namespace siftdb::internal {

void AppendFrame(std::string_view contents, Codec codec, TableId table, uint64_t offset,
                 std::string& out) {
  const size_t start = out.size();
  const Codec used = AppendCompressed(codec, contents, out);
  AppendFixed(out, used);
  AppendFixed(out, Checksum(std::string_view(out).substr(start), Raw(table) + offset));
}

void AppendFrameCopy(std::string_view frame, TableId table, uint64_t offset, std::string& out) {
  frame.remove_suffix(sizeof(uint64_t));
  out.append(frame);
  AppendFixed(out, Checksum(frame, Raw(table) + offset));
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
  const auto codec = LoadFixed<Codec>(stored.end());
  SIFTDB_ASSIGN_OR_RETURN(const size_t size, UncompressedSize(codec, stored));
  BlockRef block = Block::Allocate(size);
  SIFTDB_RETURN_IF_ERROR(Uncompress(codec, stored, block->buffer()));
  return block;
}

}  // namespace siftdb::internal
