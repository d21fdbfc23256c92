// How every block of a table is stored:
//
//   | contents, perhaps compressed | codec u8 | checksum u64 |
//   | contents in columns, compressed | height u16 | width u8 | 4 + codec u8 | checksum u64 |
//
// The checksum is seeded with the table's id plus the block's offset, so a sound block in the wrong
// place, or from another table, fails too.

#ifndef SIFTDB_TABLE_FORMAT_BLOCK_FRAME_H_
#define SIFTDB_TABLE_FORMAT_BLOCK_FRAME_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "util/base/compression.h"
#include "util/cache/block.h"

namespace siftdb::internal {

// Random, and different for every table ever written.
enum class TableId : uint64_t {};

inline constexpr size_t kBlockTrailerBytes = sizeof(Codec) + sizeof(uint64_t);

// Where a block is in its file, trailer included.
struct BlockHandle {
  uint64_t offset = 0;
  uint64_t size = 0;

  uint64_t end() const { return offset + size; }
  bool operator==(const BlockHandle&) const = default;
};

// Appends the block as it is to be stored at `offset`.
void AppendFrame(std::string_view contents, Codec codec, TableId table, uint64_t offset,
                 std::string& out);

// The same for a data block, which goes in columns if that halves it.
void AppendDataFrame(std::string_view contents, Codec codec, TableId table, uint64_t offset,
                     std::string& out);

// The same for a block that is already framed, with a checksum for its new place.
void AppendFrameCopy(std::string_view frame, TableId table, uint64_t offset, std::string& out);

// Whether this release could have written that byte before a checksum.
bool IsKnownEncoding(uint8_t codec_byte);

absl::Status CheckFrame(std::string_view frame, TableId table, uint64_t offset);

// Checks a stored block and returns its contents.
absl::StatusOr<BlockRef> DecodeFrame(std::string_view frame, TableId table, uint64_t offset);

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_FORMAT_BLOCK_FRAME_H_
