// The Bloom filter's promises, measured. Keys and seeds are fixed, so each run gives the same
// rates.

#include "util/filter/bloom.h"
#include "bench/support/bloom_formula.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "gtest/gtest.h"
#include "tests/util/filter/samples.h"
#include "tests/util/filter/sampling.h"
#include "util/base/coding.h"

namespace siftdb::test {
namespace {

using namespace internal;

constexpr char kWordListPath[] = "/usr/share/dict/american-english-huge";

std::string LittleEndianKey(uint64_t number) {
  std::string key;
  AppendFixed(key, number);
  return key;
}

std::string BigEndianKey(uint64_t number) { return LittleEndianKey(__builtin_bswap64(number)); }

std::string PaddedKey(uint64_t number) {
  const std::string digits = std::to_string(number);
  return std::string(16 - digits.size(), '0') + digits;
}

std::string UrlKey(uint64_t number) {
  return absl::StrCat("https://www.example.org/section/", number % 100, "/page?id=", number / 100);
}

std::vector<KeyHash> HashesOf(std::string (*key_of)(uint64_t), size_t count, uint64_t first = 0) {
  std::vector<KeyHash> hashes(count);
  for (size_t i = 0; i < count; ++i) hashes[i] = HashKey(key_of(first + i));
  return hashes;
}

Bloom FilterOf(std::span<const KeyHash> hashes, double bits_per_key, uint64_t seed) {
  Bloom filter(BloomShape::For(hashes.size(), bits_per_key), seed);
  filter.Add(hashes);
  return filter;
}

// Eight filters, each with its own seed, take turns to store every eighth key and are asked for
// all the others.
void ExpectPromisedRates(std::string_view name, const std::vector<KeyHash>& hashes) {
  constexpr size_t kTurns = 8;
  for (const auto& [bits_per_key, limit] : {std::pair{10, 0.0088}, {15, 0.00105}}) {
    size_t asked = 0;
    size_t passed = 0;
    for (size_t turn = 0; turn < kTurns; ++turn) {
      std::vector<KeyHash> stored;
      for (size_t i = turn; i < hashes.size(); i += kTurns) stored.push_back(hashes[i]);
      const Bloom filter = FilterOf(stored, bits_per_key, turn);
      ASSERT_LT(filter.bits().size(), stored.size() * bits_per_key / 8 + 1 + kCacheLineBytes);
      ASSERT_EQ(CountPassed(filter, stored), stored.size());
      asked += hashes.size() - stored.size();
      passed += CountPassed(filter, hashes) - stored.size();
    }
    const double rate = static_cast<double>(passed) / asked;
    std::cout << name
              << absl::StrFormat(" at %d bits: %.4f%% of %d absent keys (formula %.4f%%)\n",
                                 bits_per_key, 100 * rate, asked,
                                 100 * bench::BloomFormulaRate(bits_per_key));
    EXPECT_GE(asked, 1'000'000);
    EXPECT_LE(rate, limit);
  }
}

constexpr size_t kMadeUpKeyCount = 320'000;

TEST(BloomRate, RealWords) {
  std::ifstream file(kWordListPath);
  if (!file) GTEST_SKIP() << "needs " << kWordListPath << ", from the package wamerican-huge";
  std::vector<KeyHash> hashes;
  for (std::string word; std::getline(file, word);) hashes.push_back(HashKey(word));
  ExpectPromisedRates("words", hashes);
}

TEST(BloomRate, ZeroPaddedNumbers) {
  ExpectPromisedRates("zero-padded numbers", HashesOf(PaddedKey, kMadeUpKeyCount));
}

TEST(BloomRate, LittleEndianIntegers) {
  ExpectPromisedRates("little-endian integers", HashesOf(LittleEndianKey, kMadeUpKeyCount));
}

TEST(BloomRate, BigEndianIntegers) {
  ExpectPromisedRates("big-endian integers", HashesOf(BigEndianKey, kMadeUpKeyCount));
}

TEST(BloomRate, Urls) { ExpectPromisedRates("URLs", HashesOf(UrlKey, kMadeUpKeyCount)); }

TEST(BloomRate, FollowsTheFormulaAndItsOwnForecastAtAnyBitCount) {
  const std::vector<KeyHash> stored = HashesOf(BigEndianKey, 50'000);
  const std::vector<KeyHash> absent = HashesOf(BigEndianKey, 300'000, stored.size());
  double rate_with_fewer_bits = 1;
  for (const double bits : {0.5, 1.0, 2.5, 5.0, 6.75, 9.5, 9.75, 10.0, 12.25, 15.0, 20.0, 30.0}) {
    SCOPED_TRACE(bits);
    const Bloom filter = FilterOf(stored, bits, 1);
    const double rate = filter.ExpectedRate();
    EXPECT_TRUE(IsAbout(CountPassed(filter, absent), rate * absent.size()));
    EXPECT_NEAR(rate / BloomRate(bits), 1, 0.005 * (bits + 1));
    // Grouping probes by line costs more as the bits grow.
    EXPECT_NEAR(rate / bench::BloomFormulaRate(bits), 1, 0.015 * (bits + 1));
    EXPECT_LT(rate, std::exchange(rate_with_fewer_bits, rate));
  }
}

TEST(BloomRate, TinyTablesDoNoWorse) {
  const std::vector<KeyHash> absent = HashesOf(PaddedKey, 4000, 1'000'000);
  size_t passed = 0;
  constexpr size_t kLargest = 200;
  for (size_t count = 0; count < kLargest; ++count) {
    const std::vector<KeyHash> stored = HashesOf(PaddedKey, count);
    const Bloom filter = FilterOf(stored, 10, count);
    ASSERT_EQ(CountPassed(filter, stored), count);
    EXPECT_LT(filter.ExpectedRate(), 0.02) << count;
    passed += CountPassed(filter, absent);
  }
  EXPECT_LE(passed, 0.0088 * kLargest * absent.size());
}

TEST(BloomRate, TwoSeedsAreFooledByUnrelatedKeys) {
  const std::vector<KeyHash> stored = HashesOf(UrlKey, 20'000);
  std::vector<KeyHash> fooling = HashesOf(LittleEndianKey, 300'000);
  const Bloom first = FilterOf(stored, 8, 0);
  std::erase_if(fooling, [&](KeyHash hash) { return !first.MayContain(hash); });
  for (int bit = 0; bit < 64; bit += 9) {
    const Bloom second = FilterOf(stored, 8, uint64_t{1} << bit);
    EXPECT_TRUE(IsAbout(CountPassed(second, fooling), second.ExpectedRate() * fooling.size()))
        << "seeds that differ in bit " << bit;
  }
}

TEST(Bloom, FormulaGivesTheTextbookRates) {
  EXPECT_EQ(bench::BloomFormulaRate(0), 1);
  EXPECT_NEAR(bench::BloomFormulaRate(10), 0.00819, 0.00001);
  EXPECT_NEAR(bench::BloomFormulaRate(15), 0.000744, 0.000001);
}

TEST(Bloom, HasNoFalseNegativesAtAnyBitCount) {
  const std::vector<KeyHash> stored = HashesOf(PaddedKey, 500);
  for (int eighths = 1; eighths <= 64 * 8; eighths += eighths < 32 ? 1 : 5) {
    const Bloom filter = FilterOf(stored, eighths / 8.0, eighths);
    ASSERT_TRUE(filter.shape().valid()) << eighths;
    ASSERT_EQ(CountPassed(filter, stored), stored.size()) << eighths;
  }
}

TEST(Bloom, EveryProbeGivesTheSameAnswersForEveryShape) {
  if (FastestProbeKind() == ProbeKind::kPortable) GTEST_SKIP() << "no vector probe here";
  const std::vector<KeyHash> hashes = HashesOf(LittleEndianKey, 6000);
  for (uint8_t lines = 1; lines <= 6; ++lines) {
    for (uint8_t probes = lines; probes <= lines * BloomShape::kMaxProbesPerLine; ++probes) {
      // Crowded, so that many absent keys fail by a single bit.
      Bloom filter({.line_count = 5, .probes = probes, .lines_per_key = lines}, probes);
      filter.Add(std::span(hashes).first(5000 / probes));
      ASSERT_LT(CountPassed(filter, hashes), hashes.size());
      for (const KeyHash hash : hashes) {
        ASSERT_EQ(filter.MayContain(hash, FastestProbeKind()),
                  filter.MayContain(hash, ProbeKind::kPortable))
            << int{probes} << " probes in " << int{lines} << " lines";
      }
    }
  }
}

}  // namespace
}  // namespace siftdb::test
