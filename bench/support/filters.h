// Filters outside any database.

#ifndef SIFTDB_BENCH_SUPPORT_FILTERS_H_
#define SIFTDB_BENCH_SUPPORT_FILTERS_H_

#include <cstdint>
#include <span>

#include "util/base/hash.h"
#include "util/filter/bloom.h"

namespace siftdb::bench {

inline internal::Bloom MakeFilter(std::span<const internal::KeyHash> hashes, double bits_per_key,
                                  uint64_t seed) {
  internal::Bloom filter(internal::BloomShape::For(hashes.size(), bits_per_key), seed);
  filter.Add(hashes);
  return filter;
}

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_SUPPORT_FILTERS_H_
