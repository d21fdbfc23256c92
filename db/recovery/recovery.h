// From a manifest to the state that a database starts in.

#ifndef SIFTDB_DB_RECOVERY_RECOVERY_H_
#define SIFTDB_DB_RECOVERY_RECOVERY_H_

#include <memory>

#include "db/manifest/manifest.h"
#include "db/tree/version.h"
#include "memtable/memtable.h"

namespace siftdb::internal {

struct Recovered {
  ManifestState manifest;
  FileNumber last_file_seen{};  // a crash leaves files that the manifest has not heard of
  std::shared_ptr<TableStore> store;
  std::shared_ptr<const Version> version;
  std::shared_ptr<Memtable> memtable;  // what the logs held
};

// Opens every table and replays the logs. Changes no file.
absl::StatusOr<Recovered> Recover(const std::shared_ptr<Directory>& directory,
                                  ManifestState manifest, const Options& options);

// Removes this database's files that are not listed and that no reader uses. No job may be running.
// Files that resist are left for next time.
void RemoveLeftovers(const Manifest& manifest, const TableStore& store);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_RECOVERY_H_
