// Finds out what a directory holds, and changes nothing. A writer may be at work there.

#ifndef SIFTDB_DB_CATALOG_MANIFEST_READER_H_
#define SIFTDB_DB_CATALOG_MANIFEST_READER_H_

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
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

// Is shown each edit just before the state changes.
using EditListener = absl::FunctionRef<void(const ManifestEdit&)>;

// Applies the edits in the state's edit log, if it has one, up to a torn tail. `offset` is 0 at
// first, and then where to go on. After an error the state has the edits before the damage.
absl::Status ApplyEditLog(
    Directory& directory, ManifestState& state, uint64_t& offset,
    EditListener listener = [](const ManifestEdit&) {});

// True also if the manifest cannot be read.
bool MayBeListed(Directory& directory, FileNumber number);

absl::StatusOr<std::vector<FileName>> ListFilesOf(DatabaseId database, Directory& directory);

absl::Status NoDatabaseError(const std::filesystem::path& path);
absl::Status DatabaseGoneError(const std::filesystem::path& path);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_CATALOG_MANIFEST_READER_H_
