#include "util/filter/ribbon.h"

#include <algorithm>
#include <random>

#include "gtest/gtest.h"
#include "tests/util/filter/samples.h"
#include "tests/util/filter/sampling.h"

namespace siftdb::test {
namespace {

using namespace internal;

Ribbon RibbonOf(const std::vector<KeyHash>& hashes, double bits_per_key, uint64_t seed = 0) {
  return Ribbon::Build(OnePiece(hashes), bits_per_key, seed);
}

std::string BytesOf(const Ribbon& filter) {
  std::string bytes;
  filter.AppendTo(bytes);
  return bytes;
}

TEST(Ribbon, AMillionKeysTakeSevenBitsEachForUnderOnePercent) {
  const std::vector<KeyHash> stored = NumberHashes(1'000'000);
  const Ribbon filter = RibbonOf(stored, 7);
  EXPECT_LE(8 * BytesOf(filter).size(), 7 * stored.size());
  EXPECT_EQ(CountPassed(filter, stored), stored.size());
  EXPECT_LE(CountPassed(filter, NumberHashes(500'000, kFirstAbsent)), 5000);
}

TEST(Ribbon, MeetsItsForecastAndItsSizeAtAnyBitCount) {
  const std::vector<KeyHash> absent = NumberHashes(40'000, kFirstAbsent);
  for (const size_t count : {100, 5000}) {
    const std::vector<KeyHash> stored = NumberHashes(count);
    for (const double bits :
         {0.1, 1.0, 1.5, 3.3, 7.0, 8.2, 8.9, 10.0, 16.4, 17.0, 25.0, 33.0, 64.0}) {
      SCOPED_TRACE(testing::Message() << count << " keys at " << bits);
      const Ribbon filter = RibbonOf(stored, bits, count);
      EXPECT_EQ(CountPassed(filter, stored), count);
      EXPECT_LE(filter.ExpectedRate(), RibbonRate(bits));
      EXPECT_GT(filter.ExpectedRate(), RibbonRate(bits) / 2);
      EXPECT_TRUE(IsAbout(CountPassed(filter, absent), filter.ExpectedRate() * absent.size()));
      EXPECT_LE(8 * filter.size_bytes(), std::clamp(bits, 0.6, 33.0) * (1.005 * count + 16) + 128);
    }
  }
}

TEST(Ribbon, HoldsEveryKeyAtEverySmallSize) {
  for (size_t count = 0; count < 1700; count += count < 140 ? 1 : 13) {
    const std::vector<KeyHash> stored = NumberHashes(count);
    ASSERT_EQ(CountPassed(RibbonOf(stored, 5 + count % 70 / 10.0, count), stored), count);
  }
}

TEST(Ribbon, DependsOnlyOnTheSetOfKeys) {
  const std::vector<KeyHash> stored = NumberHashes(3000);
  std::vector<KeyHash> shuffled = stored;
  std::ranges::shuffle(shuffled, std::mt19937(1));
  const std::vector repeats(20'000, stored[7]);
  const HashPiece pieces[] = {shuffled, {}, stored, repeats};
  const Ribbon filter = Ribbon::Build(pieces, 9.5, 0);
  EXPECT_EQ(filter.key_count(), stored.size());
  EXPECT_EQ(BytesOf(filter), BytesOf(RibbonOf(stored, 9.5)));
}

TEST(Ribbon, TakesKeysThatAllFallInOneShard) {
  std::vector<KeyHash> stored = NumberHashes(200'000);
  std::erase_if(stored, [](KeyHash hash) { return Pick(FirstDraw(hash, 0), 20) != 0; });
  const Ribbon filter = RibbonOf(stored, 10);
  EXPECT_EQ(CountPassed(filter, stored), stored.size());
  EXPECT_LT(8 * filter.size_bytes(), 12 * stored.size());
}

TEST(Ribbon, TakesHashesThatAreNotRandom) {
  std::vector<KeyHash> stored;
  for (uint64_t i = 0; i < 5000; ++i) stored.insert(stored.end(), {KeyHash{i}, KeyHash{~i << 40}});
  const Ribbon filter = RibbonOf(stored, 10);
  EXPECT_EQ(CountPassed(filter, stored), stored.size());
  EXPECT_LT(8 * filter.size_bytes(), 10.2 * stored.size());
}

TEST(Ribbon, ThePortableTopBitsAreTheTunedOnes) {
  for (uint32_t wanted = 0; wanted < 256; ++wanted) {
    Lanes lanes = {};
    for (int lane = 0; lane < kLaneCount; ++lane)
      lanes[lane] = (wanted >> lane & 1) << 15 | NextDraw(wanted * kLaneCount + lane) % (1 << 15);
    EXPECT_EQ(TopBits(lanes), wanted);
    EXPECT_EQ(PortableTopBits(lanes), wanted);
  }
}

}  // namespace
}  // namespace siftdb::test
