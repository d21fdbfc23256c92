#include "db/write/throttle.h"

#include <chrono>

#include "gtest/gtest.h"
#include "siftdb/limits.h"

namespace siftdb::test {
namespace {

using namespace internal;
using namespace std::chrono_literals;

std::chrono::nanoseconds TotalDelay(size_t writes, size_t bytes_each, size_t level0_count) {
  Throttle throttle;
  std::chrono::nanoseconds total{0};
  for (size_t i = 0; i < writes; ++i) total += throttle.Delay(bytes_each, level0_count);
  return total;
}

TEST(Throttle, SlowsWritersByDegrees) {
  EXPECT_EQ(TotalDelay(1000, 10'000, kLevel0SlowdownRuns - 1), 0ns);
  for (size_t count = kLevel0SlowdownRuns; count <= kLevel0StopRuns; ++count) {
    EXPECT_GT(TotalDelay(1000, 10'000, count), TotalDelay(1000, 10'000, count - 1)) << count;
  }
}

TEST(Throttle, SavesUpSmallWritesWithoutForgivingThem) {
  EXPECT_EQ(TotalDelay(1, 100, kLevel0SlowdownRuns), 0ns);
  const auto in_small_writes = TotalDelay(100'000, 100, kLevel0StopRuns);
  const auto in_large_writes = TotalDelay(100, 100'000, kLevel0StopRuns);
  EXPECT_NEAR(1.0 * in_small_writes / in_large_writes, 1, 0.05);
}

TEST(Throttle, NeverAsksForALongSleep) { EXPECT_LT(TotalDelay(1, kMaxBatchBytes, 1000), 1s); }

}  // namespace
}  // namespace siftdb::test
