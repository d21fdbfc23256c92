// The two filters that can remove keys.

#include <random>

#include "gtest/gtest.h"
#include "siftdb/filter.h"
#include "tests/support/status_matchers.h"
#include "tests/util/filter/samples.h"

namespace siftdb::test {
namespace {

// Adds and removes at random, repeats included, against exact counts.
template <typename Kind>
void Churn(Kind& filter, uint32_t seed) {
  SCOPED_TRACE(testing::Message() << "seed " << seed);
  std::mt19937 random(seed);
  const std::vector<FilterKey> keys = NumberKeys(filter.capacity());
  std::vector<int> counts(keys.size());
  for (int step = 1; step <= 10'000; ++step) {
    const size_t i = random() % keys.size();
    if (counts[i] > 0 && random() % 3 != 0) {
      ASSERT_TRUE(filter.Remove(keys[i]));
      --counts[i];
    } else if (TryAdd(filter, keys[i])) {
      ++counts[i];
    }
    if (step % 100 != 0) continue;
    for (size_t j = 0; j < keys.size(); ++j)
      ASSERT_GE(filter.Count(keys[j]), std::min(counts[j], 15));
  }
  for (size_t i = 0; i < keys.size(); ++i) {
    while (counts[i]-- > 0) ASSERT_TRUE(filter.Remove(keys[i]));
  }
}

// A key that the filter denies cannot be removed, and trying changes nothing.
template <typename Kind>
void ExpectNoRemovalOfDeniedKeys(Kind& filter) {
  const std::string before = filter.Save();
  for (const FilterKey key : NumberKeys(1000, kFirstAbsent)) {
    if (!filter.MayContain(key)) {
      ASSERT_FALSE(filter.Remove(key));
    }
  }
  EXPECT_EQ(filter.Save(), before);
}

TEST(CountingBloomFilter, KeepsEveryKeyThroughAddsAndRemovals) {
  for (uint32_t seed = 0; seed < 4; ++seed) {
    ASSERT_OK_AND_ASSIGN(auto filter, CountingBloomFilter::Create(200, 0.01, seed));
    Churn(filter, seed);
    EXPECT_LT(filter.ExpectedRate(), 1e-6);
  }
}

TEST(CountingBloomFilter, FullCountersCauseNoFalseNegatives) {
  ASSERT_OK_AND_ASSIGN(auto filter, CountingBloomFilter::Create(100, 0.01));
  const std::vector<FilterKey> kept = NumberKeys(100);
  const std::vector<FilterKey> passing = NumberKeys(3000, 100);
  filter.AddBatch(kept);
  filter.AddBatch(passing);
  for (int copy = 0; copy < 300; ++copy) filter.Add("hot");
  EXPECT_EQ(filter.Count("hot"), 15);

  for (int copy = 0; copy < 299; ++copy) ASSERT_TRUE(filter.Remove("hot"));
  for (const FilterKey key : passing) ASSERT_TRUE(filter.Remove(key));
  EXPECT_TRUE(filter.MayContain("hot"));
  EXPECT_EQ(CountPassed(filter, kept), kept.size());
}

TEST(CountingBloomFilter, BecomesTheBloomFilterOfWhatIsLeft) {
  ASSERT_OK_AND_ASSIGN(auto counting, CountingBloomFilter::Create(1000, 0.001, 3));
  ASSERT_OK_AND_ASSIGN(auto plain, BloomFilter::Create(1000, 0.001, 3));
  EXPECT_TRUE(counting.Add("apple"));
  EXPECT_FALSE(counting.Add("apple"));
  EXPECT_EQ(counting.Count("apple"), 2);
  counting.Clear();

  EXPECT_NEAR(counting.AddBatch(NumberKeys(1000)), 1000, 2);
  ExpectNoRemovalOfDeniedKeys(counting);
  for (const FilterKey key : NumberKeys(500, 500)) counting.Remove(key);
  plain.AddBatch(NumberKeys(500));
  EXPECT_EQ(counting.ToBloomFilter().Save(), plain.Save());
}

TEST(CuckooFilter, KeepsEveryKeyThroughAddsAndRemovals) {
  uint32_t seed = 0;
  for (const double rate : {0.1, 0.001, 1e-6, 1e-9}) {
    ASSERT_OK_AND_ASSIGN(auto filter, CuckooFilter::Create(200, rate, ++seed));
    Churn(filter, seed);
    EXPECT_EQ(filter.EstimatedCount(), 0);
    EXPECT_EQ(CountPassed(filter, NumberKeys(200)), 0);
  }
}

TEST(CuckooFilter, FillsPast95PercentAndAFailedAddChangesNothing) {
  for (const double rate : {0.1, 0.001}) {
    ASSERT_OK_AND_ASSIGN(auto filter, CuckooFilter::Create(20'000, rate));
    size_t added = 0;
    while (filter.Add(std::to_string(added)).ok()) ++added;
    EXPECT_GT(filter.load_factor(), 0.96);
    EXPECT_LE(filter.ExpectedRate(), rate);
    EXPECT_EQ(filter.EstimatedCount(), added);
    EXPECT_EQ(CountPassed(filter, NumberKeys(added)), added);

    const std::string full = filter.Save();
    EXPECT_TRUE(
        HasCode(filter.Add(std::to_string(added)), absl::StatusCode::kResourceExhausted, "full"));
    EXPECT_EQ(filter.Save(), full);
    ExpectNoRemovalOfDeniedKeys(filter);
  }
}

TEST(CuckooFilter, TakesItsCapacityAtEverySmallSize) {
  const std::vector<FilterKey> keys = NumberKeys(400);
  for (size_t count = 1; count <= keys.size(); ++count) {
    ASSERT_OK(FilledFilter<CuckooFilter>(std::span(keys).first(count), 0.1, count)) << count;
  }
}

TEST(CuckooFilter, HoldsEightCopiesOfAKey) {
  ASSERT_OK_AND_ASSIGN(auto filter, CuckooFilter::Create(100, 0.001));
  EXPECT_TRUE(filter.AddIfAbsent("apple").value());
  EXPECT_FALSE(filter.AddIfAbsent("apple").value());
  for (int copy = 1; copy < 8; ++copy) ASSERT_OK(filter.Add("apple"));
  EXPECT_TRUE(HasCode(filter.Add("apple"), absl::StatusCode::kResourceExhausted, "8 copies"));
  EXPECT_EQ(filter.Count("apple"), 8);
  filter.Clear();
  EXPECT_EQ(filter.load_factor(), 0);
  EXPECT_FALSE(filter.MayContain("apple"));
}

TEST(CuckooFilter, IsSmallerThanBloomFromATenthOfAPercentDown) {
  for (const uint64_t count : {1000, 1'000'000, 100'000'000}) {
    for (double rate = 0.001; rate >= Filter::kMinRate; rate *= 0.9) {
      EXPECT_LT(*CuckooFilter::BytesFor(count, rate), *BloomFilter::BytesFor(count, rate))
          << count << " at " << rate;
    }
  }
}

}  // namespace
}  // namespace siftdb::test
