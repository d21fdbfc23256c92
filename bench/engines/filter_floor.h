// The least that a miss can cost in a tree: a hash, and a probe of one filter for each sorted run.
//
// The filters are of the design that large tables get, have the runs' sizes and bits per key, and
// hold random hashes.

#ifndef SIFTDB_BENCH_ENGINES_FILTER_FLOOR_H_
#define SIFTDB_BENCH_ENGINES_FILTER_FLOOR_H_

#include <cstddef>
#include <vector>

#include "bench/compare/store.h"
#include "siftdb/stats.h"
#include "util/filter/hash_filter.h"

namespace siftdb::bench {

class FilterFloor final : public Session {
 public:
  explicit FilterFloor(const Stats& tree);

  // Asks every filter for the key of every step.
  void Run(Steps steps) override;

 private:
  std::vector<internal::HashFilter> filters_;
  size_t maybes_ = 0;  // kept so that the probes cannot be optimised away
};

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_ENGINES_FILTER_FLOOR_H_
