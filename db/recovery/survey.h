// Finds out what a directory holds, and changes nothing.

#ifndef SIFTDB_DB_RECOVERY_SURVEY_H_
#define SIFTDB_DB_RECOVERY_SURVEY_H_

#include <optional>

#include "db/manifest/manifest_state.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

// The manifest of the database in `directory`, or nothing if one could be created there.
// `DataLoss` for our files without a sound manifest; `FailedPrecondition` for another store's.
absl::StatusOr<std::optional<ManifestState>> Survey(Directory& directory);

absl::Status NoDatabaseError(const std::filesystem::path& path);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_SURVEY_H_
