// A clock whose calendar time, which expiry is judged by, moves only when a test moves it. Its
// steady time also counts sleeps, and a nanosecond for each reading. Safe to share between threads.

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

  std::chrono::steady_clock::time_point Now() override {
    return std::chrono::steady_clock::time_point(std::chrono::milliseconds(elapsed_ms_) +
                                                 std::chrono::nanoseconds(++spent_ns_));
  }
  void Sleep(std::chrono::nanoseconds time) override {
    internal::SystemClock().Sleep(time);
    spent_ns_ += time.count();
  }
  internal::WallTime WallNow() override {
    return kStart + std::chrono::milliseconds(elapsed_ms_ + error_ms_);
  }

  // Lets time pass.
  void Advance(std::chrono::milliseconds time) { elapsed_ms_ += time.count(); }
  // Sets the calendar time forward or back, with no time passing.
  void Jump(std::chrono::milliseconds time) { error_ms_ += time.count(); }

 private:
  std::atomic<int64_t> elapsed_ms_ = 0;
  std::atomic<int64_t> error_ms_ = 0;
  std::atomic<int64_t> spent_ns_ = 0;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_MANUAL_CLOCK_H_
