// Decides which of the logs that recovery is done with stay for the change feed.

#ifndef SIFTDB_DB_CATALOG_RETENTION_H_
#define SIFTDB_DB_CATALOG_RETENTION_H_

#include <vector>

#include "db/format/file_names.h"
#include "db/format/history.h"
#include "db/format/manifest_edit.h"
#include "db/format/manifest_state.h"
#include "util/base/clock.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

struct Retirement {
  std::vector<KeptWal> wals = {};  // oldest first, and yet without their `after` and their time
  Sequence live_after{};           // if that is later than where those end
  Sequence unreadable_through{};   // the last record whose large value may now be collected
};

// Adds to `edit` what becomes of the history at the time `now`. Returns the logs, earlier ones too,
// that no one needs once the edit is durable.
std::vector<FileNumber> Retain(const ManifestState& state, const Retirement& retirement,
                               WallTime now, ManifestEdit& edit);

// Whether a kept log is beyond the limits: it has grown too old, or `Open` has lowered them.
bool HasStaleHistory(const ManifestState& state, WallTime now);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_CATALOG_RETENTION_H_
