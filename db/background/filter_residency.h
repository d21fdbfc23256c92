// Decides whose filters are in memory when the budget has no room for all.

#ifndef SIFTDB_DB_BACKGROUND_FILTER_RESIDENCY_H_
#define SIFTDB_DB_BACKGROUND_FILTER_RESIDENCY_H_

#include "db/catalog/catalog.h"
#include "db/state/counters.h"
#include "db/version/column_family_set.h"
#include "util/cache/memory_ledger.h"

namespace siftdb::internal {

// Upper levels come first, since a bit saves most in a small run, and every family's oldest run
// last. Among those alike, it goes by the reads that a byte of filter has lately saved, or would
// have. A filter that cannot be loaded is reported, and its table is read without it.
void FitFilters(const ColumnFamilies& families, const MemoryLedger& ledger, Catalog& catalog,
                const EventListener& events);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_BACKGROUND_FILTER_RESIDENCY_H_
