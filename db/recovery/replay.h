// Reads a database's logs back into a memtable, and changes no file.
//
// History ends at the first record that is not intact, or at the first log that is shorter than
// its successor remembers. That is what a power loss does to unsynced writes, and everything after
// it is dropped. But if anything that can still be read says that the missing part had been synced,
// it is `DataLoss`.

#ifndef SIFTDB_DB_RECOVERY_REPLAY_H_
#define SIFTDB_DB_RECOVERY_REPLAY_H_

#include "db/manifest/manifest_state.h"
#include "memtable/memtable.h"
#include "util/file_system.h"

namespace siftdb::internal {

// Adds the writes that are not yet in tables.
absl::Status ReplayLogs(Directory& directory, const ManifestState& state, Memtable& memtable);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_REPLAY_H_
