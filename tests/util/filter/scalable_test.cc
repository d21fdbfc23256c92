#include "gtest/gtest.h"
#include "siftdb/filter.h"
#include "tests/support/status_matchers.h"
#include "tests/util/filter/samples.h"
#include "tests/util/filter/sampling.h"

namespace siftdb::test {
namespace {

TEST(ScalableBloomFilter, HoldsItsRateAtAThousandTimesItsFirstCapacity) {
  const std::vector<FilterKey> absent = NumberKeys(50'000, kFirstAbsent);
  for (const auto& [first_capacity, rate] : {std::pair{1, 0.1}, {10, 1e-6}, {100, 0.01}}) {
    SCOPED_TRACE(rate);
    ASSERT_OK_AND_ASSIGN(auto filter, ScalableBloomFilter::Create(first_capacity, rate));
    const std::vector<FilterKey> stored = NumberKeys(1000 * first_capacity);
    ASSERT_OK_AND_ASSIGN(const size_t added, filter.AddBatch(stored));
    EXPECT_EQ(added, filter.EstimatedCount());
    EXPECT_NEAR(added, stored.size(), rate * stored.size());
    EXPECT_EQ(filter.layer_count(), 10);
    EXPECT_EQ(CountPassed(filter, stored), stored.size());
    EXPECT_LE(filter.ExpectedRate(), rate);
    EXPECT_TRUE(IsAbout(CountPassed(filter, absent), filter.ExpectedRate() * absent.size()));
  }
}

TEST(ScalableBloomFilter, GrowsOnlyForNewKeysAndShrinksWhenCleared) {
  ASSERT_OK_AND_ASSIGN(auto filter, ScalableBloomFilter::Create(2, 0.001));
  const std::string empty = filter.Save();
  EXPECT_EQ(filter.size_bytes(), *ScalableBloomFilter::BytesFor(2, 0.001));
  EXPECT_TRUE(filter.Add("apple").value());
  EXPECT_TRUE(filter.Add("pear").value());
  EXPECT_FALSE(filter.Add("apple").value());
  EXPECT_EQ(filter.capacity(), 2);
  EXPECT_TRUE(filter.Add("fig").value());
  EXPECT_EQ(filter.capacity(), 6);
  EXPECT_EQ(filter.EstimatedCount(), 3);
  filter.Clear();
  EXPECT_EQ(filter.Save(), empty);
}

TEST(ScalableBloomFilter, GoesOnGrowingOnceLoaded) {
  ASSERT_OK_AND_ASSIGN(auto kept, ScalableBloomFilter::Create(3, 0.01, 4));
  std::string saved = kept.Save();
  for (const FilterKey key : NumberKeys(100)) {
    ASSERT_OK_AND_ASSIGN(auto loaded, ScalableBloomFilter::Load(saved));
    ASSERT_EQ(loaded.Add(key).value(), kept.Add(key).value());
    saved = loaded.Save();
  }
  EXPECT_EQ(saved, kept.Save());
}

}  // namespace
}  // namespace siftdb::test
