// Reads a database's indexes and filters on several threads, which is most of what opening a large
// one takes.

#ifndef SIFTDB_DB_RECOVERY_PRELOAD_H_
#define SIFTDB_DB_RECOVERY_PRELOAD_H_

#include <vector>

#include "db/files/live_table.h"
#include "db/files/table_cache.h"
#include "db/format/manifest_state.h"

namespace siftdb::internal {

// While the result lasts, recovery finds those tables open. This stops at any failure and reports
// none: recovery reads what is left one table at a time, and so says the same however threads ran.
std::vector<TableRef> PreloadTables(TableCache& tables, const ManifestState& manifest,
                                    int most_threads);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_PRELOAD_H_
