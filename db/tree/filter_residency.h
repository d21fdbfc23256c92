// Decides whose filters are in memory when the budget has no room for all: the newest tables',
// since a bit saves most in a small run.

#ifndef SIFTDB_DB_TREE_FILTER_RESIDENCY_H_
#define SIFTDB_DB_TREE_FILTER_RESIDENCY_H_

#include "absl/status/status.h"
#include "db/tree/tree.h"
#include "util/cache/memory_ledger.h"

namespace siftdb::internal {

// Unloads and loads filters, and publishes a view with the outcome.
absl::Status FitFiltersToBudget(Tree& tree, const MemoryLedger& ledger);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TREE_FILTER_RESIDENCY_H_
