// Slows writers a little more with each table that piles up in level 0, so that they settle at the
// pace of compaction instead of running into a full stop. For one thread at a time.

#ifndef SIFTDB_DB_WRITE_THROTTLE_H_
#define SIFTDB_DB_WRITE_THROTTLE_H_

#include <chrono>
#include <cmath>
#include <utility>

#include "db/compaction/picker.h"

namespace siftdb::internal {

class Throttle {
 public:
  // How long to sleep before writing these bytes. Mostly zero, as short delays are saved up.
  std::chrono::nanoseconds Delay(size_t bytes, size_t level0_count) {
    if (level0_count < kLevel0SlowdownCount) [[likely]]
      return {};
    // From 250 MB/s down to 6 MB/s at the stop.
    const double per_byte =
        4 * std::pow(1.45, std::min(level0_count, kLevel0StopCount) - kLevel0SlowdownCount);
    owed_ += std::chrono::nanoseconds(std::llround(per_byte * static_cast<double>(bytes)));
    if (owed_ < kShortestSleep) return {};
    return std::min<std::chrono::nanoseconds>(std::exchange(owed_, {}), kLongestSleep);
  }

 private:
  static constexpr std::chrono::milliseconds kShortestSleep{1};
  static constexpr std::chrono::milliseconds kLongestSleep{100};  // keeps `Close` prompt

  std::chrono::nanoseconds owed_{0};
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_THROTTLE_H_
