// Finds out what a directory holds, and changes nothing. A writer may be at work there.

#ifndef SIFTDB_DB_CATALOG_MANIFEST_READER_H_
#define SIFTDB_DB_CATALOG_MANIFEST_READER_H_

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/format/file_names.h"
#include "db/format/manifest_state.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

// A writer may extend, replace or remove a file while it is being read, which looks like damage.
// Real damage is the same every time, so this calls `read` until it has no new `DataLoss`.
absl::Status ReadBesideWriter(absl::FunctionRef<absl::Status()> read);

// The manifest of the database in `directory` with all of its edits, or nothing if a database could
// be created there. `DataLoss` for our files without a sound manifest; `FailedPrecondition` for
// another store's.
absl::StatusOr<std::optional<ManifestState>> ReadManifest(Directory& directory);

// Applies the edits in `log`, the bytes of the state's edit log, up to a torn tail. After an error
// the state has those before the damage. `path` is for messages.
absl::Status ApplyEditLog(std::string_view log, const std::filesystem::path& path,
                          ManifestState& state);

// True also if the manifest cannot be read.
bool MayBeListed(Directory& directory, FileNumber number);

absl::StatusOr<std::vector<FileName>> ListFilesOf(DatabaseId database, Directory& directory);

absl::Status NoDatabaseError(const std::filesystem::path& path);
absl::Status DatabaseGoneError(const std::filesystem::path& path);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_CATALOG_MANIFEST_READER_H_
