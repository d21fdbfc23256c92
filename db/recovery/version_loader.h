// From what a manifest lists of a family to a version, at the cost of the tables that differ from
// an earlier one.

#ifndef SIFTDB_DB_RECOVERY_VERSION_LOADER_H_
#define SIFTDB_DB_RECOVERY_VERSION_LOADER_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/catalog/manifest_tail.h"
#include "db/files/table_cache.h"
#include "db/format/manifest_state.h"
#include "db/version/version.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

// What opening tables has shown.
struct TableNotes {
  bool has_deadlines = false;
  // Each names a family, and why one of its tables is read without its filter.
  std::vector<std::pair<std::string, absl::Status>> damaged_filters;
};

// `changes` are those since `base`.
absl::StatusOr<std::shared_ptr<const Version>> LoadVersion(const FamilyState& stored,
                                                           const Version& base,
                                                           const TableChanges& changes,
                                                           TableCache& tables, TableNotes& notes);

absl::Status WrongManifest(const Directory& directory, absl::string_view reason);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_VERSION_LOADER_H_
