// `DB::Open` in surroundings of the caller's choosing.

#ifndef SIFTDB_DB_API_OPEN_H_
#define SIFTDB_DB_API_OPEN_H_

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "db/engine/environment.h"
#include "siftdb/db.h"
#include "siftdb/options.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

absl::StatusOr<std::unique_ptr<DB>> OpenDatabase(const std::filesystem::path& path,
                                                 const Options& options, Environment environment);

absl::StatusOr<Options> ReadStoredOptions(const std::filesystem::path& path,
                                          FileSystem& file_system, Options options = {});

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_API_OPEN_H_
