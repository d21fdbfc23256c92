// Ways to time steps. Throughput reads the clock once in many operations; latency samples.

#ifndef SIFTDB_BENCH_COMPARE_TIMING_H_
#define SIFTDB_BENCH_COMPARE_TIMING_H_

#include <cstddef>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "bench/compare/store.h"
#include "bench/support/stopwatch.h"
#include "bench/workload/script.h"

namespace siftdb::bench {

// The value that `share` of the samples do not exceed.
Nanoseconds Percentile(std::vector<Nanoseconds> samples, double share);

// The median of `passes` results of `pass`, which is given its number.
Nanoseconds MedianOf(size_t passes, absl::FunctionRef<Nanoseconds(size_t)> pass);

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
Nanoseconds TimeSyncedWriters(Store& store, Steps steps, size_t threads);

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_COMPARE_TIMING_H_
