#include <barrier>
#include <thread>

#include "gtest/gtest.h"
#include "siftdb/filter.h"
#include "tests/support/status_matchers.h"
#include "tests/util/filter/samples.h"

namespace siftdb::test {
namespace {

TEST(BloomFilter, AMillionKeysAtOnePercentFitInAMegabyteAndAQuarter) {
  ASSERT_OK_AND_ASSIGN(BloomFilter filter, BloomFilter::Create(1'000'000, 0.01));
  filter.AddBatch(NumberKeys(1'000'000));
  EXPECT_LE(filter.Save().size(), 1'250'000);
  EXPECT_LE(filter.ExpectedRate(), 0.01);
  EXPECT_NEAR(filter.EstimatedCount(), 1'000'000, 2000);
}

TEST(BloomFilter, EveryWayToAddSaysWhatWasNewAndSetsTheSameBits) {
  ASSERT_OK_AND_ASSIGN(BloomFilter shared, BloomFilter::CreateWithBitsPerKey(512, 8));
  ASSERT_OK_AND_ASSIGN(BloomFilter exclusive, BloomFilter::Load(shared.Save()));
  ASSERT_OK_AND_ASSIGN(BloomFilter batched, BloomFilter::Load(shared.Save()));
  EXPECT_EQ(shared.size_bytes(), 512);

  std::vector<std::string> keys(1500);
  size_t fresh = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    keys[i] = std::string(i % 30, 'k') + std::to_string(i % 900);
    const bool is_new = !shared.MayContain(keys[i]);
    ASSERT_EQ(is_new, !shared.MayContain(FilterKey(keys[i])));
    ASSERT_EQ(shared.Add(keys[i]), is_new);
    ASSERT_EQ(exclusive.AddExclusive(keys[i]), is_new);
    fresh += is_new ? 1 : 0;
  }
  EXPECT_GT(fresh, 800);
  EXPECT_EQ(batched.AddBatch(keys), fresh);
  EXPECT_EQ(exclusive.Save(), shared.Save());
  EXPECT_EQ(batched.Save(), shared.Save());
}

TEST(BloomFilter, MergingGivesTheFilterOfTheUnion) {
  ASSERT_OK_AND_ASSIGN(BloomFilter left, BloomFilter::Create(1000, 0.01, 9));
  ASSERT_OK_AND_ASSIGN(BloomFilter right, BloomFilter::Create(1000, 0.01, 9));
  ASSERT_OK_AND_ASSIGN(BloomFilter whole, BloomFilter::Create(1000, 0.01, 9));
  left.AddBatch(NumberKeys(600));
  right.AddBatch(NumberKeys(600, 400));
  whole.AddBatch(NumberKeys(1000));
  EXPECT_OK(left.Merge(right));
  EXPECT_OK(left.Merge(left));
  EXPECT_EQ(left.Save(), whole.Save());
}

TEST(BloomFilter, RefusesToMergeAnotherSizeRateOrSeed) {
  ASSERT_OK_AND_ASSIGN(BloomFilter filter, BloomFilter::CreateWithBitsPerKey(1000, 10));
  const std::string before = filter.Save();
  for (const auto& [capacity, bits, seed] :
       {std::tuple{2000, 10, 0}, {2000, 5, 0}, {1000, 10, 1}}) {
    ASSERT_OK_AND_ASSIGN(BloomFilter other,
                         BloomFilter::CreateWithBitsPerKey(capacity, bits, seed));
    other.Add("apple");
    EXPECT_FALSE(filter.IsCompatible(other));
    EXPECT_TRUE(HasCode(filter.Merge(other), absl::StatusCode::kInvalidArgument, "cannot merge"));
  }
  EXPECT_EQ(filter.Save(), before);
}

TEST(BloomFilter, ShowsWhenItIsOverfullAndStartsAgainOnceCleared) {
  ASSERT_OK_AND_ASSIGN(BloomFilter filter, BloomFilter::Create(100, 0.01));
  filter.AddBatch(NumberKeys(20'000));
  EXPECT_EQ(filter.ExpectedRate(), 1);
  EXPECT_GT(filter.EstimatedCount(), 10 * filter.capacity());
  EXPECT_LT(filter.EstimatedCount(), 20'000);
  filter.Clear();
  EXPECT_EQ(filter.ExpectedRate(), 0);
  EXPECT_EQ(filter.EstimatedCount(), 0);
  EXPECT_TRUE(filter.Add("1"));
}

// The filters are small and many, so that threads often meet in one byte.
TEST(BloomFilter, ThreadsLoseNoBits) {
  constexpr size_t kThreads = 4;
  constexpr size_t kShare = 100;
  const std::vector<FilterKey> keys = NumberKeys(kThreads * kShare);
  std::vector<BloomFilter> filters;
  for (uint64_t seed = 0; seed < 100; ++seed)
    filters.push_back(*BloomFilter::Create(keys.size(), 0.01, seed));

  std::barrier together(kThreads);
  std::vector<std::jthread> threads;
  for (size_t thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&, own = std::span(keys).subspan(thread * kShare, kShare)] {
      for (BloomFilter& filter : filters) {
        together.arrive_and_wait();
        for (const FilterKey key : own.first(kShare / 2)) filter.Add(key);
        filter.AddBatch(own.last(kShare / 2));
        EXPECT_EQ(filter.MayContainBatch(own), std::vector(kShare, true));
      }
    });
  }
  threads.clear();
  for (const BloomFilter& filter : filters) ASSERT_EQ(CountPassed(filter, keys), keys.size());
}

}  // namespace
}  // namespace siftdb::test
