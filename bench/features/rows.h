// The rows of the feature benchmark. Each makes its own databases, checks every answer that it
// gets, and prints its figures.

#ifndef SIFTDB_BENCH_FEATURES_ROWS_H_
#define SIFTDB_BENCH_FEATURES_ROWS_H_

#include "bench/features/report.h"
#include "bench/support/flags.h"

namespace siftdb::bench {

// memory.cc
void MeasureEmptyHeap(const Settings& settings);
void MeasureMemoryBudget(const Settings& settings);

// filter_budget.cc
void MeasureFilterBudget(const Settings& settings);

// filters.cc
void MeasureDefaultFilters(const Settings& settings);
void MeasureRibbon(const Settings& settings);
void MeasurePrefixFilters(const Settings& settings);
void MeasureRebuildFilters(const Settings& settings);
void MeasureMayContain(const Settings& settings);

// admission.cc
void MeasureAdmission(const Settings& settings);

// range_deletions.cc
void MeasureDeleteRange(const Settings& settings);
void MeasureReadsAmongRangeDeletions(const Settings& settings);

// tables.cc
void MeasureBulkLoad(const Settings& settings);
void MeasureCodecs(const Settings& settings);
void MeasureLargeValueSize(const Settings& settings);
void MeasureLargeValueBatches(const Settings& settings);

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_FEATURES_ROWS_H_
