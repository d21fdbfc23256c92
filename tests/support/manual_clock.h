// A clock whose calendar time, which expiry is judged by, moves only when a test moves it. Its
// steady time is the real one. Safe to share between threads.

#ifndef SIFTDB_TESTS_SUPPORT_MANUAL_CLOCK_H_
#define SIFTDB_TESTS_SUPPORT_MANUAL_CLOCK_H_

#include <atomic>
#include <chrono>
#include <cstdint>

#include "util/base/clock.h"

namespace siftdb::test {

class ManualClock final : public internal::Clock {
 public:
  static constexpr internal::WallTime kStart =
      std::chrono::sys_days(std::chrono::year(2020) / 1 / 1);

  std::chrono::steady_clock::time_point Now() override { return internal::SystemClock().Now(); }
  void Sleep(std::chrono::nanoseconds time) override { internal::SystemClock().Sleep(time); }
  internal::WallTime WallNow() override { return kStart + std::chrono::milliseconds(elapsed_ms_); }

  // A negative `time` sets it back.
  void Advance(std::chrono::milliseconds time) { elapsed_ms_ += time.count(); }

 private:
  std::atomic<int64_t> elapsed_ms_ = 0;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_MANUAL_CLOCK_H_
