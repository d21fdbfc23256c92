// Spreads one budget of filter bits over the runs of a family.
//
// A miss asks every run, however small, so a bit saves more reads in a small run than in a large
// one. The wasted reads are fewest when each run's false-positive rate is in proportion to its size
// (the Monkey allocation). With `w` a run's share of the keys, that gives run `i`
//
//   budget + (sum of w_j ln w_j - ln w_i) / (ln 2)^2   bits a key,
//
// and ln 2 in place of its square for a Ribbon filter, each of whose bits halves the rate.

#ifndef SIFTDB_DB_COMPACTION_FILTER_BUDGET_H_
#define SIFTDB_DB_COMPACTION_FILTER_BUDGET_H_

#include <cstdint>
#include <span>

#include "db/compaction/plan.h"
#include "db/version/read_state.h"
#include "db/version/version.h"
#include "siftdb/options.h"
#include "table/format/properties.h"
#include "table/format/table_filters.h"
#include "util/filter/hash_filter.h"

namespace siftdb::internal {

struct RunLoad {
  uint64_t keys = 0;
  uint64_t filter_bytes = 0;
};

// The bits a key for new tables of a run that will have `keys` keys, beside `others`. Those keep
// the filters that they were written with, so a run gets more than the budget only as far as the
// whole family stays within a tenth of it.
double FilterBitsForRun(double budget, uint64_t keys, std::span<const RunLoad> others,
                        FilterDesign design = FilterDesign::kBloom);

// For the table that these memtables become.
FilterSpec FilterForFlush(const FilterOptions& filter, Memtables memtables, const Version& version);

// For the tables that a plan writes.
FilterSpec FilterForCompaction(const FilterOptions& filter, const CompactionPlan& plan,
                               const Version& version);

// Whether a table can keep its filter on moving to a level whose new tables get `wanted`. One with
// the plain budget always can, so keys that are written in order are never copied for it.
bool SuitsLevel(const TableProperties& table, const FilterSpec& wanted, double budget);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_FILTER_BUDGET_H_
