// Wall-clock time: measuring it, and letting it pass.

#ifndef SIFTDB_BENCH_SUPPORT_STOPWATCH_H_
#define SIFTDB_BENCH_SUPPORT_STOPWATCH_H_

#include <chrono>
#include <thread>

namespace siftdb::bench {

using Nanoseconds = std::chrono::duration<double, std::nano>;

class Stopwatch {
 public:
  Nanoseconds Elapsed() const { return std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// For work that has no call to wait with.
template <typename Busy>
void WaitWhile(const Busy& busy) {
  while (busy()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_SUPPORT_STOPWATCH_H_
