// Makes an empty directory into a closed database, from tables. Checkpoints and repairs both end
// that way. For one thread at a time.

#ifndef SIFTDB_DB_RECOVERY_DATABASE_BUILDER_H_
#define SIFTDB_DB_RECOVERY_DATABASE_BUILDER_H_

#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "db/files/live_table.h"
#include "db/files/new_tables.h"
#include "db/files/table_cache.h"
#include "db/files/value_file.h"
#include "db/files/value_mover.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "db/format/manifest_state.h"
#include "db/version/run.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

class DatabaseBuilder {
 public:
  // New files are numbered from `first_file` on.
  DatabaseBuilder(const std::shared_ptr<Directory>& directory, DatabaseId database,
                  FileNumber first_file);

  // For writing new tables there.
  TableCache& tables() const { return *tables_; }

  // `family` has no tables yet, and comes after those before it.
  void AddFamily(const FamilyState& family);
  // The same for one that is all in the last level. Finishes the two, which have written it.
  absl::Status AddFamily(const FamilyState& family, NewRun& run, ValueMover& values);
  // To the last family. The file must be in the directory, and synced.
  void AddTable(const LiveTable& table, RunId run);
  void AddValueFile(ValueFile& file);

  // Counters that `counters` has too low are raised.
  absl::Status Finish(const ManifestCounters& counters, const std::optional<ClockHistory>& clock,
                      const HistoryLimits& history = {});

 private:
  const std::shared_ptr<TableCache> tables_;
  ManifestState state_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_DATABASE_BUILDER_H_
