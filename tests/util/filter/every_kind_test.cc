// What all five public filters promise. bench/library/rates.cc takes the rates to larger sizes.

#include <limits>

#include "gtest/gtest.h"
#include "siftdb/filter.h"
#include "tests/support/status_matchers.h"
#include "tests/util/filter/samples.h"
#include "tests/util/filter/sampling.h"

namespace siftdb::test {
namespace {

TEST(EveryFilter, MeetsItsRateAtCapacity) {
  const std::vector<FilterKey> all_absent = NumberKeys(60'000, kFirstAbsent);
  for (const size_t count : {1, 2, 50, 1000, 12'000}) {
    const std::vector<FilterKey> stored = NumberKeys(count);
    for (const double rate : {0.1, 0.01, 1e-3, 1e-4, 1e-6, Filter::kMinRate}) {
      const auto absent = std::span(all_absent)
                              .first(rate >= 0.01   ? 10'000
                                     : rate >= 1e-4 ? 60'000
                                                    : 2000);
      for (const SampleKind& kind : kSampleKinds) {
        SCOPED_TRACE(testing::Message() << kind.name << " of " << count << " at " << rate);
        ASSERT_OK_AND_ASSIGN(const auto filter, kind.fill(stored, rate, count));
        EXPECT_EQ(CountPassed(*filter, stored), count);
        EXPECT_LE(filter->ExpectedRate(), rate);
        EXPECT_TRUE(IsAbout(CountPassed(*filter, absent), filter->ExpectedRate() * absent.size()));
        EXPECT_NEAR(filter->EstimatedCount(), count, 1 + (0.03 + rate) * count);
        EXPECT_GE(filter->capacity(), filter->EstimatedCount() * 0.95);
      }
    }
  }
}

TEST(EveryFilter, SeedsAreFooledByUnrelatedKeys) {
  const std::vector<FilterKey> stored = NumberKeys(3000);
  for (const SampleKind& kind : kSampleKinds) {
    ASSERT_OK_AND_ASSIGN(const auto first, kind.fill(stored, 0.1, 0));
    ASSERT_OK_AND_ASSIGN(const auto second, kind.fill(stored, 0.1, 1));
    std::vector<FilterKey> fooling = NumberKeys(100'000, kFirstAbsent);
    std::erase_if(fooling, [&](FilterKey key) { return !first->MayContain(key); });
    EXPECT_EQ(second->seed(), 1);
    EXPECT_TRUE(IsAbout(CountPassed(*second, fooling), second->ExpectedRate() * fooling.size()))
        << kind.name;
  }
}

TEST(EveryFilter, BatchesOfAnyTypeAndLengthAnswerAsSingleKeysDo) {
  std::vector<std::string> texts = {"", std::string(3, '\0'), std::string(100'000, 'x')};
  for (size_t i = 0; i < 1000; ++i) texts.push_back(std::string(i % 40, '-') + std::to_string(i));
  const std::vector<std::string_view> views(texts.begin(), texts.end());
  const std::vector<FilterKey> keys(texts.begin(), texts.end());
  for (const SampleKind& kind : kSampleKinds) {
    ASSERT_OK_AND_ASSIGN(const auto filter, kind.fill(std::span(keys).first(400), 0.02, 0));
    std::vector<bool> expected;
    for (const std::string& text : texts) {
      if (expected.size() < 200) {
        ASSERT_EQ(filter->MayContainBatch(std::span(views).first(expected.size())), expected)
            << kind.name;
      }
      expected.push_back(filter->MayContain(text));
    }
    EXPECT_EQ(filter->MayContainBatch(texts), expected) << kind.name;
    EXPECT_EQ(filter->MayContainBatch(keys), expected) << kind.name;
    EXPECT_EQ(filter->MayContainBatch({"", texts[5]}), std::vector(2, true)) << kind.name;
  }
}

TEST(EveryFilter, ForetellsItsSize) {
  for (const SampleKind& kind : kSampleKinds) {
    if (kind.name == ScalableBloomFilter::kKind) continue;  // it grows past what it starts with
    ASSERT_OK_AND_ASSIGN(const auto filter, kind.fill(NumberKeys(20'000), 0.003, 0));
    ASSERT_OK_AND_ASSIGN(const size_t bytes, kind.bytes_for(20'000, 0.003));
    EXPECT_NEAR(filter->size_bytes(), bytes, kind.name == RibbonFilter::kKind ? 0.01 * bytes : 0)
        << kind.name;
  }
}

TEST(EveryFilter, RefusesWhatIsOutsideTheLimits) {
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  const std::vector<FilterKey> keys = NumberKeys(10);
  for (const SampleKind& kind : kSampleKinds) {
    SCOPED_TRACE(kind.name);
    for (const double rate : {0.0, -0.01, 1.0, 5.0, 0.9e-9, kInfinity, kNan}) {
      EXPECT_TRUE(HasCode(kind.fill(keys, rate, 0), kInvalid, "at least 1e-09 and under 1"));
    }
    EXPECT_OK(kind.fill(keys, 0.999999, 0));
    for (const uint64_t count : {uint64_t{0}, Filter::kMaxKeys + 1, ~uint64_t{0}}) {
      EXPECT_TRUE(HasCode(kind.bytes_for(count, 0.01), kInvalid, "1 to 4294967296 keys"));
    }
    EXPECT_TRUE(HasCode(kind.bytes_for(Filter::kMaxKeys, 1e-9), kInvalid, "limit is 8589934592"));
  }
  EXPECT_TRUE(HasCode(BloomFilter::Create(0, 0.01), kInvalid));
  EXPECT_TRUE(HasCode(CuckooFilter::Create(Filter::kMaxKeys, 1e-9), kInvalid));
  EXPECT_TRUE(HasCode(BloomFilter::CreateWithBitsPerKey(Filter::kMaxKeys, 64), kInvalid));
  for (const double bits : {0.0, -1.0, 64.5, kNan}) {
    EXPECT_TRUE(HasCode(BloomFilter::CreateWithBitsPerKey(10, bits), kInvalid, "at most 64 bits"));
    EXPECT_TRUE(
        HasCode(RibbonFilter::BuildWithBitsPerKey(keys, bits), kInvalid, "at most 64 bits"));
  }
}

TEST(RibbonFilter, MayBeEmpty) {
  ASSERT_OK_AND_ASSIGN(const RibbonFilter filter, RibbonFilter::Build({}, 0.01));
  EXPECT_EQ(filter.EstimatedCount(), 0);
  EXPECT_LE(CountPassed(filter, NumberKeys(10'000)), 100);
  EXPECT_OK(RibbonFilter::Load(filter.Save()));
}

}  // namespace
}  // namespace siftdb::test
