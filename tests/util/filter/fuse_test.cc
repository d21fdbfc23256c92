#include "util/filter/fuse.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/support/status_matchers.h"
#include "tests/util/filter/samples.h"
#include "tests/util/filter/sampling.h"
#include "util/filter/hash_filter.h"

namespace siftdb::test {
namespace {

using namespace internal;

HashFilter AskForFuse(const std::vector<KeyHash>& hashes, double bits_per_key, uint64_t seed = 0) {
  return HashFilter::Build(FilterDesign::kFuse, OnePiece(hashes), bits_per_key, seed);
}

TEST(Fuse, HoldsItsKeysInTheBitsAskedAtTheRateExpected) {
  const std::vector<KeyHash> absent = NumberHashes(500'000, kFirstAbsent);
  for (const size_t count : {25'000, 70'001, 300'000}) {
    const std::vector<KeyHash> stored = NumberHashes(count);
    for (const double bits : {9.5, 10.0, 10.9, 12.3, 19.0, 33.3}) {
      SCOPED_TRACE(testing::Message() << count << " keys at " << bits);
      const HashFilter built = AskForFuse(stored, bits, count);
      ASSERT_OK_AND_ASSIGN(const HashFilter filter, HashFilter::Decode(built.Encode()));
      ASSERT_EQ(filter.design(), FilterDesign::kFuse);
      EXPECT_EQ(filter.Encode(), built.Encode());
      EXPECT_EQ(CountPassed(filter, stored), count);
      EXPECT_NEAR(8.0 * filter.size_bytes() / count, bits, 0.05);
      EXPECT_TRUE(IsAbout(CountPassed(filter, absent), filter.ExpectedRate() * absent.size()));
    }
  }
}

TEST(Fuse, BitsBeyondAWholeFingerprintAreNotUsed) {
  const std::vector<KeyHash> stored = NumberHashes(30'000);
  const HashFilter filter = AskForFuse(stored, 64);
  EXPECT_EQ(CountPassed(filter, stored), stored.size());
  EXPECT_EQ(filter.size_bytes(), 4 * filter.fuse()->shape.cell_count());
}

TEST(Fuse, AnyNumberOfKeysMeetsTheRateAskedAndTenBitsPassAboutThreeInAThousandAtMost) {
  for (size_t count = 1; count < 60'000; count += 1 + count / 3) {
    const std::vector<KeyHash> stored = NumberHashes(count);
    EXPECT_LT(AskForFuse(stored, 10).ExpectedRate(), 0.0031) << count;
    for (const double rate : {0.1, 0.004, 0.0039, 0.002, 0.0011, 1e-9}) {
      const HashFilter filter = AskForFuse(stored, BitsForRate(FilterDesign::kFuse, rate));
      EXPECT_LE(filter.ExpectedRate(), rate) << count;
    }
  }
}

TEST(Fuse, AnUnluckySeedIsReplaced) {
  const std::vector<KeyHash> stored = NumberHashes(36'000);
  int replaced = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const HashFilter filter = AskForFuse(stored, 10, seed);
    ASSERT_NE(filter.fuse(), nullptr) << seed;
    ASSERT_EQ(CountPassed(filter, stored), stored.size()) << seed;
    replaced += filter.fuse()->seed != seed ? 1 : 0;
  }
  EXPECT_GT(replaced, 0);
  EXPECT_LT(replaced, 30);
}

TEST(Fuse, ARibbonStandsInForTooFewKeysOrBitsAndForRepeatedHashes) {
  const auto expect_ribbon = [](const std::vector<KeyHash>& stored, double bits) {
    const HashFilter filter = AskForFuse(stored, bits);
    EXPECT_EQ(filter.design(), FilterDesign::kRibbon) << stored.size();
    EXPECT_EQ(CountPassed(filter, stored), stored.size());
  };
  for (const size_t count : {0, 1, 300, 10'000}) expect_ribbon(NumberHashes(count), 10);
  expect_ribbon(NumberHashes(50'000), 8);
  // Some of these bring a cell's count round to 0 or 1.
  for (const size_t copies : {1, 254, 255, 256, 50'000}) {
    std::vector<KeyHash> stored = NumberHashes(50'000);
    stored.insert(stored.end(), copies, HashKey("7"));
    expect_ribbon(stored, 10);
  }
}

TEST(Fuse, DependsOnTheSetOfKeysAndTheSeed) {
  std::vector<KeyHash> stored = NumberHashes(30'000);
  const HashFilter filter = AskForFuse(stored, 10, 1);
  std::ranges::sort(stored);
  const HashPiece pieces[] = {HashPiece(stored).first(99), {}, HashPiece(stored).subspan(99)};
  EXPECT_EQ(HashFilter::Build(FilterDesign::kFuse, pieces, 10, 1).Encode(), filter.Encode());

  std::vector<KeyHash> fooling = NumberHashes(400'000, kFirstAbsent);
  std::erase_if(fooling, [&](KeyHash hash) { return !filter.MayContain(hash); });
  const HashFilter other = AskForFuse(stored, 10, 2);
  EXPECT_TRUE(IsAbout(CountPassed(other, fooling), other.ExpectedRate() * fooling.size()));
}

TEST(Fuse, RefusesFieldsThatAreOutOfRangeOrDoNotFitItsLength) {
  const auto decodes = [](uint8_t segment_bits, uint8_t tail_bits, uint32_t segments,
                          uint32_t narrow_cells, size_t cell_bytes) {
    std::string bytes;
    AppendFixed(bytes, FilterDesign::kFuse);
    AppendFixed(bytes, segment_bits);
    AppendFixed(bytes, tail_bits);
    AppendFixed(bytes, segments);
    AppendFixed(bytes, narrow_cells);
    const auto filter = HashFilter::Decode(bytes + std::string(sizeof(uint64_t) + cell_bytes, 'x'));
    EXPECT_TRUE(filter.ok() || absl::IsDataLoss(filter.status()));
    return filter.ok();
  };
  EXPECT_TRUE(decodes(6, 0, 3, 0, 192));
  EXPECT_TRUE(decodes(6, 1, 3, 64, 192 + 16));
  EXPECT_FALSE(decodes(6, 0, 3, 0, 191));
  EXPECT_FALSE(decodes(6, 0, 3, 0, 193));
  EXPECT_FALSE(decodes(5, 0, 3, 0, 96));
  EXPECT_FALSE(decodes(17, 0, 3, 0, 3 << 17));
  EXPECT_FALSE(decodes(6, 0, 2, 0, 128));
  EXPECT_FALSE(decodes(6, 25, 3, 0, 192 + 600));
  EXPECT_FALSE(decodes(6, 0, 3, 64, 192 - 8));
  EXPECT_FALSE(decodes(6, 1, 3, 32, 192 + 20));
  EXPECT_FALSE(decodes(6, 1, 3, 128, 192 + 8));
  EXPECT_FALSE(decodes(6, 0, (1 << 26) + 3, 0, 192));
}

// The filter block of a table of the numbers below 20,000, at 11 bits a key.
TEST(Fuse, TheGoldenFilterGivesTheAnswersThatItGaveWhenWritten) {
  std::ifstream file(SIFTDB_GOLDEN_FILTERS "/fuse.block", std::ios::binary);
  ASSERT_OK_AND_ASSIGN(const HashFilter filter,
                       HashFilter::Decode(std::string(std::istreambuf_iterator<char>(file), {})));
  EXPECT_EQ(filter.design(), FilterDesign::kFuse);
  EXPECT_EQ(CountPassed(filter, NumberHashes(20'000)), 20'000);
  EXPECT_EQ(CountPassed(filter, NumberHashes(50'000, 20'000)), 91);
}

}  // namespace
}  // namespace siftdb::test
