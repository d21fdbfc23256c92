// Times rivals by turns, so that a slow spell of the machine falls on all of them.

#ifndef SIFTDB_BENCH_COMPARE_INTERLEAVE_H_
#define SIFTDB_BENCH_COMPARE_INTERLEAVE_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "bench/compare/timing.h"

namespace siftdb::bench {

// Each round calls every rival once with the round's number. Returns each one's median result.
template <typename... Rivals>
std::array<Nanoseconds, sizeof...(Rivals)> Interleave(size_t rounds, const Rivals&... rivals) {
  std::array<std::vector<Nanoseconds>, sizeof...(Rivals)> times;
  for (size_t round = 0; round < rounds; ++round) {
    size_t rival = 0;
    (times[rival++].push_back(rivals(round)), ...);
  }
  std::array<Nanoseconds, sizeof...(Rivals)> medians;
  std::ranges::transform(times, medians.begin(), [](auto& own) { return Percentile(own, 0.5); });
  return medians;
}

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_COMPARE_INTERLEAVE_H_
