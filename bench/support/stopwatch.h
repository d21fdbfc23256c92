// Wall-clock time since construction.

#ifndef SIFTDB_BENCH_SUPPORT_STOPWATCH_H_
#define SIFTDB_BENCH_SUPPORT_STOPWATCH_H_

#include <chrono>

namespace siftdb::bench {

using Nanoseconds = std::chrono::duration<double, std::nano>;

class Stopwatch {
 public:
  Nanoseconds Elapsed() const { return std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_SUPPORT_STOPWATCH_H_
