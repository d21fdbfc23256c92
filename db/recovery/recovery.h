// From a manifest to the state that a database starts in. Changes no file.

#ifndef SIFTDB_DB_RECOVERY_RECOVERY_H_
#define SIFTDB_DB_RECOVERY_RECOVERY_H_

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/files/live_table.h"
#include "db/files/table_cache.h"
#include "db/format/manifest_state.h"
#include "db/recovery/version_loader.h"
#include "db/version/column_family.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

struct Recovered {
  // Every table in it has its bounds, also if the manifest was of version 1.
  ManifestState manifest;
  std::shared_ptr<TableCache> tables;
  std::vector<FamilyContents> families;  // by id
  Sequence last_sequence{};              // that may have been given
  Sequence last_committed{};             // that has taken effect
  Sequence last_unlogged{};              // that no record has
  std::vector<KeptWal> wals;             // as in `Replayed`
  bool lacks_a_value = false;            // and so the logs' last records
  absl::Status manifest_lag;             // as in `Replayed`: damage, unless a writer is running
  TableNotes notes;                      // also of the memtables' deadlines
};

// A crash leaves files that the manifest has not heard of, but none that shows a later history.
absl::StatusOr<bool> IsNewerThanManifest(Directory& directory, const FileName& file,
                                         const ManifestState& manifest);

// Opens every table and replays the logs. `opened` gains each table that opens, so that another
// attempt need not read it again. Where there are several families, one with a table that is
// damaged or missing comes back unreadable.
absl::StatusOr<Recovered> Recover(const std::shared_ptr<TableCache>& tables, ManifestState manifest,
                                  std::vector<TableRef>& opened);

// As it is on disk now.
absl::StatusOr<ManifestState> PresentManifest(const TableCache& tables);

// `Recover` from the manifest as it is now, beside a writer that may be changing everything.
absl::StatusOr<Recovered> RecoverAsFollower(const std::shared_ptr<TableCache>& tables);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_RECOVERY_H_
