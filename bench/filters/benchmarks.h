// The two families of the filter benchmark. Each builds its files when first needed, and removes
// them when it moves on or is destroyed. Every timed answer is checked.

#ifndef SIFTDB_BENCH_FILTERS_BENCHMARKS_H_
#define SIFTDB_BENCH_FILTERS_BENCHMARKS_H_

#include <cstddef>
#include <filesystem>

#include "bench/workload/keys.h"

namespace siftdb::bench {

struct FilterBenchmarkSettings {
  KeyShape shape;
  size_t keys;
  std::filesystem::path directory;
};

// `Get` of missing keys, with and without filters, at several filter sizes.
void RegisterMissingKeys(const FilterBenchmarkSettings& settings);

// Three ways to ask whether a key is in any of some files, at three sizes.
void RegisterThreeWays(const FilterBenchmarkSettings& settings);

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_FILTERS_BENCHMARKS_H_
