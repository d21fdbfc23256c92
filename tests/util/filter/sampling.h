// The rates that filters should have, and assertions on counts of such independent, rare events.

#ifndef SIFTDB_TESTS_UTIL_FILTER_SAMPLING_H_
#define SIFTDB_TESTS_UTIL_FILTER_SAMPLING_H_

#include <algorithm>
#include <cmath>

#include "gtest/gtest.h"

namespace siftdb::test {

// What a Ribbon of any size lets through at most. After its directory and its spare slots, each bit
// of a key is a column that halves the rate, and a fraction of a bit gives some keys one more.
inline double RibbonRate(double bits_per_key) {
  const double columns = std::clamp((bits_per_key - 32.0 / 768) / 1.022, 0.5, 32.0);
  const double whole = std::ceil(columns);
  return (1 + whole - columns) / std::exp2(whole);
}

// Whether `count` is within five standard deviations of `mean`.
inline testing::AssertionResult IsAbout(size_t count, double mean) {
  if (std::abs(count - mean) <= 5 * std::sqrt(mean) + 1) return testing::AssertionSuccess();
  return testing::AssertionFailure() << count << " is far from " << mean;
}

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_UTIL_FILTER_SAMPLING_H_
