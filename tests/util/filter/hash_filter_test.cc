#include "util/filter/hash_filter.h"

#include "gtest/gtest.h"
#include "tests/support/status_matchers.h"
#include "tests/util/filter/samples.h"
#include "tests/util/filter/sampling.h"

namespace siftdb::test {
namespace {

using namespace internal;

constexpr FilterDesign kDesigns[] = {FilterDesign::kBloom, FilterDesign::kRibbon};

double RateForBits(FilterDesign design, double bits_per_key) {
  return design == FilterDesign::kBloom ? BloomRate(bits_per_key) : RibbonRate(bits_per_key);
}

TEST(HashFilter, BitsForRateAreJustEnough) {
  for (const FilterDesign design : kDesigns) {
    for (double rate = 0.5; rate > 1e-9; rate *= 0.83) {
      const double bits = BitsForRate(design, rate);
      EXPECT_LE(RateForBits(design, bits), rate) << Name(design);
      EXPECT_GT(RateForBits(design, bits - 0.01), rate) << Name(design);
    }
  }
}

TEST(HashFilter, AnswersTheSameOnceDecoded) {
  const std::vector<KeyHash> stored = NumberHashes(10'000);
  const HashPiece pieces[] = {HashPiece(stored).first(4000), HashPiece(stored).subspan(4000)};
  const std::vector<KeyHash> absent = NumberHashes(50'000, kFirstAbsent);
  for (const FilterDesign design : kDesigns) {
    const HashFilter built = HashFilter::Build(design, pieces, BitsForRate(design, 0.02), 5);
    ASSERT_OK_AND_ASSIGN(const HashFilter filter, HashFilter::Decode(built.Encode()));
    EXPECT_EQ(filter.design(), design);
    EXPECT_EQ(filter.bloom() != nullptr, design == FilterDesign::kBloom);
    EXPECT_EQ(filter.Encode(), built.Encode());
    EXPECT_NEAR(filter.size_bytes(), built.Encode().size(), 32);
    EXPECT_EQ(CountPassed(filter, stored), 10'000);
    EXPECT_NEAR(filter.ExpectedRate(), 0.02, 0.001);
    EXPECT_TRUE(IsAbout(CountPassed(filter, absent), 0.02 * absent.size()));
  }
}

TEST(HashFilter, RefusesWrongLengthsAndUnknownDesigns) {
  const std::vector<KeyHash> stored = NumberHashes(100);
  for (const FilterDesign design : kDesigns) {
    std::string bytes = HashFilter::Build(design, OnePiece(stored), 10, 0).Encode();
    for (size_t size = 0; size < bytes.size(); ++size) {
      EXPECT_TRUE(HasCode(HashFilter::Decode(bytes.substr(0, size)), absl::StatusCode::kDataLoss));
    }
    EXPECT_TRUE(HasCode(HashFilter::Decode(bytes + '\0'), absl::StatusCode::kDataLoss));
    bytes[0] = 3;
    EXPECT_TRUE(HasCode(HashFilter::Decode(bytes), absl::StatusCode::kUnimplemented, "kind 3"));
  }
}

}  // namespace
}  // namespace siftdb::test
