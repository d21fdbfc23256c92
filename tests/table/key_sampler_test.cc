#include "table/build/key_sampler.h"

#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "gtest/gtest.h"

namespace siftdb::test {
namespace {

using namespace internal;

// Each key's block is its place in `sizes`.
std::vector<KeySample> Sample(const std::vector<uint64_t>& sizes, std::mt19937_64& random) {
  KeySampler sampler;
  for (size_t i = 0; i < sizes.size(); ++i) sampler.Add({KeyHash{random()}, i, sizes[i]});
  return sampler.Finish();
}

// Over many tables, the samples of the first tenth of the keys must weigh what those keys do.
void ExpectUnbiased(const std::vector<uint64_t>& sizes) {
  constexpr int kTables = 2000;
  const size_t chosen = sizes.size() / 10;
  double truth = 0;
  for (size_t i = 0; i < chosen; ++i) truth += static_cast<double>(sizes[i]);

  std::mt19937_64 random(sizes.size());
  double sum = 0;
  double squares = 0;
  for (int table = 0; table < kTables; ++table) {
    double error = -truth;
    for (const KeySample& sample : Sample(sizes, random))
      error += sample.block < chosen ? static_cast<double>(sample.weight_bytes) : 0;
    sum += error;
    squares += error * error;
  }
  const double standard_error = std::sqrt(squares) / kTables;
  EXPECT_LT(standard_error, truth / 30);
  EXPECT_NEAR(sum / kTables, 0, 4 * standard_error);
}

TEST(KeySampler, IsUnbiasedForKeysOfOneSize) { ExpectUnbiased(std::vector<uint64_t>(600, 1000)); }

TEST(KeySampler, IsUnbiasedForASmallTable) { ExpectUnbiased(std::vector<uint64_t>(200, 170)); }

TEST(KeySampler, IsUnbiasedForSmallKeysAmongLargeOnes) {
  std::vector<uint64_t> sizes(500, 2000);
  for (size_t i = 0; i < 50; ++i) sizes[i] = 300 + 20 * i;
  sizes[300] = sizes[499] = 1 << 24;
  ExpectUnbiased(sizes);
}

TEST(KeySampler, KeysThatAllFitStandForThemselves) {
  std::mt19937_64 random(1);
  const std::vector<uint64_t> sizes = {1 << 20, 1, 5000};
  const std::vector<KeySample> samples = Sample(sizes, random);
  ASSERT_EQ(samples.size(), sizes.size());
  for (const KeySample& sample : samples) EXPECT_EQ(sample.weight_bytes, sizes.at(sample.block));
}

TEST(KeySampler, KeepsOneForEvery4KiBAndAtMost64) {
  std::mt19937_64 random(1);
  EXPECT_EQ(Sample(std::vector<uint64_t>(40, 100), random).size(), 0);
  EXPECT_EQ(Sample(std::vector<uint64_t>(410, 100), random).size(), 10);
  EXPECT_EQ(Sample(std::vector<uint64_t>(10'000, 100), random).size(), 64);
}

}  // namespace
}  // namespace siftdb::test
