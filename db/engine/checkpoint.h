// Makes a database of its own out of one moment of an open one, which it leaves as it is.
//
// Tables never change, so they are shared by hard link, under the same names: a tool that copies
// one checkpoint over another then copies only what is new. What is in the memtables is written
// straight to new tables of the copy: no flush, no log to cut, and no writer held up.

#ifndef SIFTDB_DB_ENGINE_CHECKPOINT_H_
#define SIFTDB_DB_ENGINE_CHECKPOINT_H_

#include <filesystem>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/engine/engine.h"
#include "db/files/file_copy.h"

namespace siftdb::internal {

// These return the number of the last commit in it.
absl::StatusOr<Sequence> WriteCheckpoint(Engine& engine, const std::filesystem::path& path,
                                         bool must_be_complete);

// Writes the new files into an empty directory, and leaves those of the source to `share`.
using ShareFile = absl::FunctionRef<absl::Status(const FileSource&)>;
absl::StatusOr<Sequence> FillCheckpoint(Engine& engine, const std::shared_ptr<Directory>& directory,
                                        ShareFile share);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ENGINE_CHECKPOINT_H_
