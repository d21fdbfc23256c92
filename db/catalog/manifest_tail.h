// Keeps up with the manifest of a database that another may be writing, by reading only the edits
// that are new. For one thread at a time.

#ifndef SIFTDB_DB_CATALOG_MANIFEST_TAIL_H_
#define SIFTDB_DB_CATALOG_MANIFEST_TAIL_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "db/format/manifest_state.h"
#include "util/fs/file_system.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

// For each table that may have changed, how it was listed before, if it was.
using TableChanges = std::map<FileNumber, std::optional<FileMetadata>>;
// Of each family that was created, changed or dropped.
using ManifestChanges = std::map<FamilyId, TableChanges>;

class ManifestTail {
 public:
  // `known` is any earlier state of that database's manifest, or an empty one with its id.
  ManifestTail(Directory& directory, ManifestState known)
      : directory_(directory), state_(std::move(known)) {}

  const ManifestState& state() const { return state_; }

  // Adds to `changes`, also if it fails part of the way.
  absl::Status CatchUp(ManifestChanges& changes);

  // Makes sure that no power loss takes back what it has read.
  absl::Status Sync();

 private:
  absl::Status TryToCatchUp(ManifestChanges& changes);
  absl::Status ReadWhole(const ReadableFile& file, ManifestChanges& changes);

  Directory& directory_;
  ManifestState state_;
  std::string envelope_;  // of the whole that the state starts from, which its checksum identifies
  uint64_t edit_log_offset_ = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_CATALOG_MANIFEST_TAIL_H_
