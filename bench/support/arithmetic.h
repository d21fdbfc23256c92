// Figures from counts.

#ifndef SIFTDB_BENCH_SUPPORT_ARITHMETIC_H_
#define SIFTDB_BENCH_SUPPORT_ARITHMETIC_H_

#include <cstdint>

namespace siftdb::bench {

inline double Megabytes(int64_t bytes) { return static_cast<double>(bytes) / 1e6; }

// `amount` for each of `count`.
template <typename Amount, typename Count>
double Per(Amount amount, Count count) {
  return static_cast<double>(amount) / static_cast<double>(count);
}

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_SUPPORT_ARITHMETIC_H_
