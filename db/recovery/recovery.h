// From a manifest to the state that a database starts in.

#ifndef SIFTDB_DB_RECOVERY_RECOVERY_H_
#define SIFTDB_DB_RECOVERY_RECOVERY_H_

#include <memory>

#include "db/tree/version.h"
#include "memtable/memtable.h"

namespace siftdb::internal {

struct Recovered {
  ManifestState manifest;  // its next file number is past every file that a crash left behind
  std::shared_ptr<TableStore> store;
  std::shared_ptr<const Version> version;
  std::shared_ptr<Memtable> memtable;  // what the logs held
};

// Opens every table and replays the logs. Changes no file.
absl::StatusOr<Recovered> Recover(const std::shared_ptr<Directory>& directory,
                                  ManifestState manifest, const Options& options);

// Removes this database's files that `manifest`, which must be durable, does not list and that no
// reader uses. No job may be running. Files that resist are left for next time.
void RemoveLeftovers(const ManifestState& manifest, const TableStore& store);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_RECOVERY_H_
