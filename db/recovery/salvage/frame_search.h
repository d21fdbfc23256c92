// Finds a table's blocks without its index. A frame does not state its size, but its checksum
// depends on where it starts, so each end that could follow a start is tried.

#ifndef SIFTDB_DB_RECOVERY_SALVAGE_FRAME_SEARCH_H_
#define SIFTDB_DB_RECOVERY_SALVAGE_FRAME_SEARCH_H_

#include <string_view>
#include <vector>

#include "table/format/block_frame.h"

namespace siftdb::internal {

// The intact frames in `file`, in order. The search past each stretch of damage is
// bounded to a few seconds, which is enough for megabytes of it between blocks of the usual size.
std::vector<BlockHandle> FindFrames(std::string_view file, TableId table);

// Whether the file starts with an intact frame, which proves the id.
bool StartsWithFrame(std::string_view file, TableId table);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_SALVAGE_FRAME_SEARCH_H_
