// Chooses the design and the bits of each new table's filter, from the run that it is for and the
// family's other runs. "filter_allotment.h" has the arithmetic.

#ifndef SIFTDB_DB_COMPACTION_FILTER_BUDGET_H_
#define SIFTDB_DB_COMPACTION_FILTER_BUDGET_H_

#include "db/compaction/plan.h"
#include "db/version/read_state.h"
#include "db/version/version.h"
#include "siftdb/options.h"
#include "table/format/properties.h"
#include "table/format/table_filters.h"

namespace siftdb::internal {

// For the table that these memtables become.
FilterSpec FilterForFlush(const FilterOptions& filter, Memtables memtables, const Version& version,
                          const TargetSizes& sizes);

// For flushed tables that overlap nothing, and so will move to the last level as they are.
FilterSpec FilterForMovingTables(const FilterOptions& filter);

// For the tables that a plan writes.
FilterSpec FilterForCompaction(const FilterOptions& filter, const CompactionPlan& plan,
                               const Version& version);

// Whether a table can keep its filter on moving to a level whose new tables get `wanted`. One with
// the plain budget always can, so keys that are written in order are never copied for it.
bool SuitsLevel(const TableProperties& table, const FilterSpec& wanted, double budget);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_FILTER_BUDGET_H_
