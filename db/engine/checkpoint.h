// Makes a database of its own out of one moment of an open one, which it leaves as it is.
//
// Tables never change, so they are shared by hard link, under the same names: a tool that copies
// one checkpoint over another then copies only what is new. What is in the memtables is written
// straight to new tables of the copy: no flush, no log to cut, and no writer held up.

#ifndef SIFTDB_DB_ENGINE_CHECKPOINT_H_
#define SIFTDB_DB_ENGINE_CHECKPOINT_H_

#include <filesystem>

#include "absl/status/status.h"
#include "db/engine/engine.h"

namespace siftdb::internal {

absl::Status WriteCheckpoint(Engine& engine, const std::filesystem::path& path);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ENGINE_CHECKPOINT_H_
