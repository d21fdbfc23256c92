#include <vector>

#include "bench/support/bloom_formula.h"
#include "db/compaction/filter_allotment.h"
#include "gtest/gtest.h"
#include "siftdb/limits.h"
#include "tests/support/model_generator.h"
#include "util/filter/bloom.h"

namespace siftdb::test {
namespace {

using namespace internal;

RunLoad RunWith(uint64_t keys, double bits_per_key) {
  return {keys, static_cast<uint64_t>(keys * bits_per_key / 8)};
}

TEST(FilterBudget, GivesOneRunTheBudgetAndNoneWithoutOne) {
  const std::vector<RunLoad> twins = {RunWith(8000, 10), {}, RunWith(8000, 10)};
  EXPECT_DOUBLE_EQ(FilterBitsForRun(10, 8000, {}), 10);
  EXPECT_DOUBLE_EQ(FilterBitsForRun(10, 8000, {{RunLoad{}}}, FilterDesign::kFuse, {3, 1000}), 10);
  EXPECT_EQ(FilterBitsForRun(10, 0, twins), 10);
  EXPECT_EQ(FilterBitsForRun(0, 5, twins), 0);
}

TEST(FilterBudget, RisesUntilTwoRunsWasteWhatOneWouldOrByNearlyATenth) {
  const double bits = FilterBitsForRun(20, 8000, {{RunWith(8000, 20)}});
  EXPECT_NEAR(2 * bench::BloomFormulaRate(bits) / bench::BloomFormulaRate(20), 1, 0.02);
  EXPECT_NEAR(FilterBitsForRun(10, 8000, {{RunWith(8000, 10)}}), 10.95, 1e-6);
}

// A run that took its best share at once would leave the last flushes only the plain budget.
TEST(FilterBudget, LeavesBitsForTheFlushesToCome) {
  const auto wasted_reads = [](bool looks_ahead) {
    std::vector<RunLoad> runs = {RunWith(30'000'000, 10)};
    double wasted = 0;
    for (int left = 5; left >= 0; --left) {
      const ComingFlushes coming = {looks_ahead ? left : 0.0, 1'000'000};
      const double bits = FilterBitsForRun(10, 1'000'000, runs, FilterDesign::kBloom, coming);
      runs.push_back(RunWith(1'000'000, bits));
      wasted += bench::BloomFormulaRate(bits);
    }
    return wasted;
  };
  EXPECT_LT(wasted_reads(true), wasted_reads(false) / 2);
}

TEST(FilterBudget, WastesFewerReadsThanAnEvenSpread) {
  constexpr double kBudget = 10;
  std::vector<RunLoad> runs;
  double wasted_reads = 0;
  for (const uint64_t keys : {64'000'000, 8'000'000, 1'000'000, 250'000}) {
    const double bits = FilterBitsForRun(kBudget, keys, runs);
    runs.push_back(RunWith(keys, bits));
    wasted_reads += bench::BloomFormulaRate(bits);
  }
  EXPECT_LT(wasted_reads, runs.size() * bench::BloomFormulaRate(kBudget) / 2);
}

TEST(FilterBudget, ExceedsTheBudgetOnlyWhileTheTreeStaysWithinATenthOfIt) {
  for (uint64_t seed = 0; seed < 2000; ++seed) {
    ModelGenerator random(seed);
    const double budget = (1 + random.Below(128)) / 2.0;
    const auto any_key_count = [&] { return 1 + random.Below(uint64_t{2} << random.Below(30)); };
    const uint64_t keys = any_key_count();
    std::vector<RunLoad> others(random.Below(6));
    double other_keys = 0;
    double other_bits = 0;
    for (RunLoad& other : others) {
      other = RunWith(any_key_count(), budget * random.Below(20) / 10);
      other_keys += other.keys;
      other_bits += 8.0 * other.filter_bytes;
    }
    const ComingFlushes coming = {static_cast<double>(random.Below(6)), any_key_count()};
    const FilterDesign design = random.OneIn(2) ? FilterDesign::kBloom : FilterDesign::kFuse;
    const double bits = FilterBitsForRun(budget, keys, others, design, coming);
    ASSERT_TRUE(bits > 0 && bits <= kMaxFilterBitsPerKey) << "seed " << seed;
    ASSERT_TRUE(bits <= budget || other_bits + bits * keys <= 1.1 * budget * (other_keys + keys))
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace siftdb::test
