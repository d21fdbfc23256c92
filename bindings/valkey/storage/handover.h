// What a clean shutdown leaves in the database for the next start. The server's RDB and append-only
// files are the truth, and the database is only a cache of them: without a handover, it is thrown
// away.

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_HANDOVER_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_HANDOVER_H_

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bindings/valkey/storage/collection.h"
#include "siftdb/db.h"

namespace siftdb::valkey {

struct Handover {
  // Every collection that has data in the database.
  std::vector<Summary> collections;
  // Describes append-only files that are known to lead to exactly these collections, if any do.
  std::string aof_fingerprint;
};

// Must be the last write.
absl::Status LeaveHandover(DB& db, const Handover& handover);

// Opens the database and durably takes its handover out, so that a crash from now on finds none. A
// database that has none, or is damaged, is replaced by an empty one. Another program's is refused.
absl::StatusOr<std::unique_ptr<DB>> OpenAndTakeHandover(const std::filesystem::path& path,
                                                        const Options& options, Handover& handover);

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_HANDOVER_H_
