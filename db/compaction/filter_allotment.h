// Spreads one budget of filter bits over the runs of a family.
//
// A miss asks every run, however small, so a bit saves more reads in a small run than in a large
// one. Say that halving a run's false-positive rate costs `c` bits for each of its keys. The wasted
// reads are fewest when each run's rate is in proportion to that cost (the Monkey allocation). With
// `s` a run's share of the cost of all, and `b` the average bits, run `i` then gets
//
//   c_i (b / average c - H - log2 s_i)   bits a key, where H = -(sum of s_j log2 s_j),
//
// and the runs together waste 2^H times the reads that one run would. So as runs are added, the
// average rises by what makes up for that, as far as a tenth over the budget allows.

#ifndef SIFTDB_DB_COMPACTION_FILTER_ALLOTMENT_H_
#define SIFTDB_DB_COMPACTION_FILTER_ALLOTMENT_H_

#include <cstdint>
#include <span>

#include "util/filter/hash_filter.h"

namespace siftdb::internal {

struct RunLoad {
  uint64_t keys = 0;
  uint64_t filter_bytes = 0;
  FilterDesign design = FilterDesign::kBloom;
};

// The runs that are expected to be flushed beside a new one.
struct ComingFlushes {
  double count = 0;
  uint64_t keys_each = 0;
  FilterDesign design = FilterDesign::kBloom;
};

// The bits a key for new tables of a run that will have `keys` keys, beside `others`. Those keep
// the filters that they were written with, so a run gets more than the budget only as far as the
// whole family stays within a tenth of it, with enough left for `coming`. A run alone gets the
// budget.
double FilterBitsForRun(double budget, uint64_t keys, std::span<const RunLoad> others,
                        FilterDesign design = FilterDesign::kBloom, ComingFlushes coming = {});

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_FILTER_ALLOTMENT_H_
