// Values that Snappy compresses to half, sliced from a pool small enough to stay in the CPU's
// cache. Neighbouring keys get different slices, so a block gains nothing from holding both.

#ifndef SIFTDB_BENCH_WORKLOAD_VALUES_H_
#define SIFTDB_BENCH_WORKLOAD_VALUES_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "bench/workload/keys.h"

namespace siftdb::bench {

class ValuePool {
 public:
  explicit ValuePool(size_t value_bytes);

  // The value of the key's `version`th write. It lives as long as the pool.
  std::string_view Value(Position position, uint8_t version) const;

 private:
  size_t value_bytes_;
  size_t slices_;
  std::string pool_;
};

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_WORKLOAD_VALUES_H_
