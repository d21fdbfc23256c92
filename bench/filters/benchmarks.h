// The two families of the filter benchmark. Each builds its files when first needed, and removes
// them when it moves on or is destroyed. Every timed answer is checked.

#ifndef SIFTDB_BENCH_FILTERS_BENCHMARKS_H_
#define SIFTDB_BENCH_FILTERS_BENCHMARKS_H_

#include "bench/support/flags.h"

namespace siftdb::bench {

// `Get` of missing keys, with and without filters, at several filter sizes.
void RegisterMissingKeys(const Settings& settings);

// Three ways to ask whether a key is in any of some files, at three sizes.
void RegisterThreeWays(const Settings& settings);

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_FILTERS_BENCHMARKS_H_
