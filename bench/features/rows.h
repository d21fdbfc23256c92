// The rows of the feature benchmark. Each makes its own databases, checks every answer that it
// gets, and adds its figures to the report.

#ifndef SIFTDB_BENCH_FEATURES_ROWS_H_
#define SIFTDB_BENCH_FEATURES_ROWS_H_

#include "bench/features/report.h"
#include "bench/features/settings.h"

namespace siftdb::bench {

// memory.cc
void MeasureEmptyHeap(const FeatureSettings& settings, Report& report);
void MeasureMemoryBudget(const FeatureSettings& settings, Report& report);

// filter_budget.cc
void MeasureFilterBudget(const FeatureSettings& settings, Report& report);

// filters.cc
void MeasureRibbon(const FeatureSettings& settings, Report& report);
void MeasurePrefixFilters(const FeatureSettings& settings, Report& report);
void MeasureRebuildFilters(const FeatureSettings& settings, Report& report);
void MeasureMayContain(const FeatureSettings& settings, Report& report);

// admission.cc
void MeasureAdmission(const FeatureSettings& settings, Report& report);

// range_deletions.cc
void MeasureDeleteRange(const FeatureSettings& settings, Report& report);
void MeasureReadsAmongRangeDeletions(const FeatureSettings& settings, Report& report);

// garbage.cc
void MeasureSpaceGivenBack(const FeatureSettings& settings, Report& report);
void MeasureQueues(const FeatureSettings& settings, Report& report);
void MeasureOverwrittenKey(const FeatureSettings& settings, Report& report);

// tables.cc
void MeasureBulkLoad(const FeatureSettings& settings, Report& report);
void MeasureCodecs(const FeatureSettings& settings, Report& report);

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_FEATURES_ROWS_H_
