// Ways to time steps. Throughput reads the clock once in many operations; latency samples.

#ifndef SIFTDB_BENCH_COMPARE_TIMING_H_
#define SIFTDB_BENCH_COMPARE_TIMING_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "bench/compare/store.h"
#include "bench/support/stopwatch.h"
#include "bench/workload/script.h"

namespace siftdb::bench {

// The value that `share` of the samples do not exceed.
Nanoseconds Percentile(std::vector<Nanoseconds> samples, double share);

// Times rivals by turns, so that a slow spell of the machine falls on all of them. Each round calls
// every rival once with the round's number. Returns each one's median result.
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

template <typename Pass>
Nanoseconds MedianOf(size_t passes, const Pass& pass) {
  return Interleave(passes, pass).front();
}

// Runs all of `steps`, and returns the time per step.
Nanoseconds TimeAll(Session& session, Steps steps);

// Runs `steps` until they end or a pass's time is up, so that a slow engine does not take long.
// Returns the time per operation of `unit` steps. The steps must not write.
Nanoseconds TimeReads(Session& session, Steps steps, size_t unit = 1);

// Runs all of `steps`, timing one in `stride` alone. A sample includes one reading of the clock.
void SampleLatencies(Session& session, Steps steps, size_t stride,
                     std::vector<Nanoseconds>& samples);

// These share `steps` among `threads` threads, and return wall time per step. Readers repeat their
// share within a pass, so that starting the threads is a small part of the time.
Nanoseconds TimeReaders(Store& store, Steps steps, size_t threads);
Nanoseconds TimeWriters(Store& store, Steps steps, size_t threads, Durability durability);

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_COMPARE_TIMING_H_
