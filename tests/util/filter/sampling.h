// Assertions on counts of independent, rare events.

#ifndef SIFTDB_TESTS_UTIL_FILTER_SAMPLING_H_
#define SIFTDB_TESTS_UTIL_FILTER_SAMPLING_H_

#include <cmath>

#include "gtest/gtest.h"

namespace siftdb::test {

// Whether `count` is within five standard deviations of `mean`.
inline testing::AssertionResult IsAbout(size_t count, double mean) {
  if (std::abs(count - mean) <= 5 * std::sqrt(mean) + 1) return testing::AssertionSuccess();
  return testing::AssertionFailure() << count << " is far from " << mean;
}

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_UTIL_FILTER_SAMPLING_H_
