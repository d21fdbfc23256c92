// Opening a table that `TableWriter` made.

#ifndef SIFTDB_DB_FILES_STANDALONE_TABLE_H_
#define SIFTDB_DB_FILES_STANDALONE_TABLE_H_

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "table/read/table.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

// `FailedPrecondition` if there is no such file, or it is part of a database: such a table means
// nothing without the rest of its family.
absl::StatusOr<std::unique_ptr<Table>> OpenStandaloneTable(FileSystem& file_system,
                                                           const std::filesystem::path& path);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FILES_STANDALONE_TABLE_H_
