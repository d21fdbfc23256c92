// Reads all of a table's data blocks as they are stored, in large pieces.

#ifndef SIFTDB_TABLE_READ_DATA_FRAMES_H_
#define SIFTDB_TABLE_READ_DATA_FRAMES_H_

#include <algorithm>
#include <string>
#include <string_view>

#include "table/read/table.h"
#include "util/base/status.h"

namespace siftdb::internal {

// Calls `visit` with the number and the unchecked bytes of each, until that or a read fails.
template <typename Visit>
absl::Status ForEachDataFrame(const Table& table, Interruption interruption, Visit visit) {
  constexpr uint64_t kReadBytes = uint64_t{256} << 10;
  const BlockIndex& index = table.index();
  std::string stored;
  BlockHandle read;  // the part of the file that `stored` holds
  for (size_t block = 0; block < index.block_count(); ++block) {
    const BlockHandle handle = index.handle(block);
    if (handle.end() > read.end()) {
      SIFTDB_RETURN_IF_ERROR(interruption());
      read = {handle.offset,
              std::max(handle.size, std::min(kReadBytes, index.data_bytes() - handle.offset))};
      stored.resize(read.size);
      SIFTDB_RETURN_IF_ERROR(table.file().ReadStored(read.offset, stored));
    }
    SIFTDB_RETURN_IF_ERROR(
        visit(block, {stored.data() + (handle.offset - read.offset), handle.size}));
  }
  return absl::OkStatus();
}

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_READ_DATA_FRAMES_H_
