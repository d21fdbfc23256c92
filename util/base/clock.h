// The engine's only source of time. Safe to share between threads.

#ifndef SIFTDB_UTIL_BASE_CLOCK_H_
#define SIFTDB_UTIL_BASE_CLOCK_H_

#include <chrono>

namespace siftdb::internal {

// Calendar time, which deadlines are stored in.
using WallTime = std::chrono::sys_time<std::chrono::milliseconds>;

inline constexpr WallTime kNever = WallTime::max();

class Clock {
 public:
  virtual ~Clock() = default;

  virtual std::chrono::steady_clock::time_point Now() = 0;
  virtual WallTime WallNow() = 0;
  virtual void Sleep(std::chrono::nanoseconds duration) = 0;
};

Clock& SystemClock();

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_BASE_CLOCK_H_
