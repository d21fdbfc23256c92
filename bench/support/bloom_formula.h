// The textbook's Bloom filter, which has no cache lines, to hold the real one against.

#ifndef SIFTDB_BENCH_SUPPORT_BLOOM_FORMULA_H_
#define SIFTDB_BENCH_SUPPORT_BLOOM_FORMULA_H_

#include <cmath>

#include "util/filter/bloom_shape.h"

namespace siftdb::bench {

// (1 - e^(-kn/m))^k at the best whole k.
inline double BloomFormulaRate(double bits_per_key) {
  if (bits_per_key <= 0) return 1;
  const int probes = internal::BloomShape::For(1, bits_per_key).probes;
  return std::pow(1 - std::exp(-probes / bits_per_key), probes);
}

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_SUPPORT_BLOOM_FORMULA_H_
