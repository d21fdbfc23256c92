// Reads a database's logs back into its families' memtables, and changes no file.
//
// History ends where the `WalChain` does, or at the first record that lacks one of its large
// values. That is what a power loss does to unsynced writes, and everything after it is dropped.
// But if anything that can still be read says that the missing part had been synced, it is
// `DataLoss`.

#ifndef SIFTDB_DB_RECOVERY_REPLAY_H_
#define SIFTDB_DB_RECOVERY_REPLAY_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "db/files/table_cache.h"
#include "db/format/manifest_edit.h"
#include "db/recovery/wal_chain.h"
#include "db/version/column_family.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

struct Replayed {
  Sequence last_sequence{};
  Sequence last_skipped{};  // as in `CommitReplay`
  bool has_deadlines = false;
  bool lacks_a_value = false;  // which is what ended the history
  // An error if a commit follows an event that the manifest lacks. The history ends at the event.
  absl::Status manifest_lag = {};
  // The logs that the history runs through, each up to its last commit that took effect.
  std::vector<KeptWal> wals = {};
};

// Adds the writes that are not yet in tables. `families` are by id; those that are not among them
// and are below the manifest's next id have been dropped.
absl::StatusOr<Replayed> ReplayWals(std::span<const OpenWal> wals,
                                    std::span<FamilyContents> families, TableCache& tables,
                                    const ManifestCounters& manifest);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_REPLAY_H_
