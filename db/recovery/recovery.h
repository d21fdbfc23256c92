// From a manifest to the state that a database starts in.

#ifndef SIFTDB_DB_RECOVERY_RECOVERY_H_
#define SIFTDB_DB_RECOVERY_RECOVERY_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "db/manifest/manifest.h"
#include "db/tree/table_store.h"
#include "db/tree/tree.h"

namespace siftdb::internal {

struct Recovered {
  ManifestState manifest;
  FileNumber last_file_seen{};  // a crash leaves files that the manifest has not heard of
  std::shared_ptr<TableStore> store;
  std::vector<TreeContents> families;  // as in the manifest
  Sequence last_sequence{};
  bool has_deadlines = false;
};

// Opens every table and replays the logs. Changes no file.
absl::StatusOr<Recovered> Recover(const std::shared_ptr<TableStore>& store, ManifestState manifest);

// The same from the manifest as it is now, beside a writer that may be changing everything.
absl::StatusOr<Recovered> RecoverWithoutLock(const std::shared_ptr<TableStore>& store);

// Removes this database's files that are not listed and that no reader uses. No job may be running.
// Files that resist are left for next time.
void RemoveLeftovers(const Manifest& manifest, const TableStore& store);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_RECOVERY_H_
