// How a tree spends its filter bits, the kinds it spends them on, and the evidence it gives.

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

double BitsPerKey(const std::vector<LevelStats>& levels) {
  uint64_t keys = 0;
  uint64_t bytes = 0;
  for (const LevelStats& level : levels) {
    keys += level.keys;
    bytes += level.filter_bytes;
  }
  return 8 * static_cast<double>(bytes) / static_cast<double>(keys);
}

// Stored keys are even and absent ones odd.
class FilterBudgetTest : public FeatureTest {
 protected:
  static constexpr uint64_t kKeys = 30'000;

  // Scatters the numbers below `kKeys`.
  static std::string Scattered(uint64_t i) { return NumberedKey(2 * (i * 7919 % kKeys)); }

  absl::Status Load(uint64_t first = 0, uint64_t end = kKeys) {
    for (uint64_t i = first; i < end; ++i) SIFTDB_RETURN_IF_ERROR(db_->Put(Scattered(i), ""));
    return Settle();
  }

  // The false positives for each absent key looked up.
  double MeasureMisses() {
    const uint64_t before = db_->GetStats().filter_false_positives;
    for (uint64_t i = 0; i < kKeys; ++i)
      EXPECT_FALSE(db_->Contains(NumberedKey(2 * i + 1)).value());
    return static_cast<double>(db_->GetStats().filter_false_positives - before) / kKeys;
  }

  double bits_per_key() const { return BitsPerKey(db_->GetStats().levels); }
};

TEST_F(FilterBudgetTest, StaysWithinATenthUnderEveryLoadAndOneRunGetsItAll) {
  const std::map<std::string, std::function<absl::Status(uint64_t)>> loads = {
      {"random", [&](uint64_t) { return Store(random_.Bytes(8), random_.Bytes(16)); }},
      {"sequential", [&](uint64_t i) { return Store(NumberedKey(i), random_.Bytes(16)); }},
      {"overwriting",
       [&](uint64_t) { return Store(Scattered(random_.Below(kKeys / 2)), random_.Bytes(16)); }},
      {"deleting", [&](uint64_t i) {
         return i < kKeys ? Store(Scattered(i), random_.Bytes(16)) : db_->Delete(Scattered(i));
       }}};
  for (const auto& [name, write] : loads) {
    ASSERT_OK(Recreate({.write_buffer_size = kMinWriteBufferBytes}));
    for (uint64_t i = 1; i <= kKeys * 7 / 4; ++i) {
      ASSERT_OK(write(i));
      if (i % 2500 != 0) continue;
      ASSERT_OK(db_->WaitForCompactions());
      ASSERT_NEAR(bits_per_key(), 10, 1) << name << " load, after " << i << " writes";
    }
    ASSERT_OK(db_->Compact());
    // Each filter is whole cache lines.
    const LevelStats run = db_->GetStats().levels.back();
    EXPECT_GE(bits_per_key(), 9.95) << name;
    EXPECT_LE(run.filter_bytes, run.keys * 10 / 8 + run.tables * 64) << name;
  }
}

TEST_F(FilterBudgetTest, ASmallRunGetsMoreBitsThanALargeOne) {
  ASSERT_OK(Load(500));
  ASSERT_OK(db_->Compact());
  ASSERT_OK(Load(0, 500));
  const Stats stats = db_->GetStats();
  EXPECT_GT(BitsPerKey({stats.levels.front()}), 16);
  EXPECT_NEAR(bits_per_key(), 10, 1);
}

TEST_F(FilterBudgetTest, ATargetRateIsMetAndRibbonNeedsLessMemoryForIt) {
  for (const double rate : {0.1, 0.01}) {
    std::map<FilterKind, double> bits;
    for (const FilterKind kind : {FilterKind::kBloom, FilterKind::kRibbon}) {
      ASSERT_OK(Recreate({.filter_false_positive_rate = rate, .filter_kind = kind}));
      ASSERT_OK(Load());
      EXPECT_NEAR(MeasureMisses(), rate, rate / 3);
      bits[kind] = bits_per_key();
    }
    EXPECT_LT(bits[FilterKind::kRibbon], 0.8 * bits[FilterKind::kBloom]);
  }
}

// Seven bits let 3.5% through a Bloom filter, and 1% through a Ribbon.
TEST_F(FilterBudgetTest, RibbonCanBeForTheLastLevelAlone) {
  ASSERT_OK(Reopen({.filter_bits_per_key = 7, .filter_kind = FilterKind::kRibbonInLastLevel}));
  ASSERT_OK(Load());
  EXPECT_GT(MeasureMisses(), 0.028);
  ASSERT_OK(db_->Compact());
  EXPECT_LT(MeasureMisses(), 0.014);
}

TEST_F(FilterBudgetTest, ByDefaultOnlyASmallFlushHasABloomFilter) {
  const auto rate_of_level0 = [&] {
    return db_->GetStats().levels.front().expected_false_positive_rate;
  };
  ASSERT_OK(Load(0, 2000));
  EXPECT_NEAR(rate_of_level0(), 0.0084, 0.002);
  ASSERT_OK(db_->Compact());
  EXPECT_LT(MeasureMisses(), 0.003);

  ASSERT_OK(Recreate({}));
  ASSERT_OK(Load());
  EXPECT_LT(rate_of_level0(), 0.003);
  ASSERT_OK(Load(0, 2000));
  ASSERT_OK(db_->Compact());
  ASSERT_OK(Reopen({}));
  EXPECT_LT(MeasureMisses(), 0.004);
  EXPECT_NEAR(bits_per_key(), 10, 0.05);
  for (uint64_t i = 0; i < kKeys; ++i) ASSERT_TRUE(db_->Contains(Scattered(i)).value());

  // The filters are as they should be, so there is nothing left to write.
  const uint64_t written = db_->GetStats().compaction_bytes_written;
  ASSERT_OK(db_->Compact());
  EXPECT_EQ(db_->GetStats().compaction_bytes_written, written);
}

TEST_F(FilterBudgetTest, ByDefaultKeysInOrderGetTheLastLevelsFiltersAndAreNeverCopied) {
  ASSERT_OK(Reopen({.write_buffer_size = 256 << 10}));
  for (uint64_t i = 0; i < kKeys; ++i) ASSERT_OK(db_->Put(NumberedKey(2 * i), random_.Bytes(100)));
  ASSERT_OK(Settle());
  EXPECT_GT(db_->GetStats().levels.back().tables, 0);
  EXPECT_EQ(db_->GetStats().compaction_bytes_written, 0);
  EXPECT_LT(MeasureMisses(), 0.003);
}

TEST_F(FilterBudgetTest, AFamilyThatNamesBloomKeepsItInLargeTablesAndOnReopening) {
  ASSERT_OK(Reopen({.filter_kind = FilterKind::kBloom}));
  ASSERT_OK(Reopen({}));
  ASSERT_OK(Load());
  ASSERT_OK(db_->Compact());
  EXPECT_NEAR(MeasureMisses(), 0.0084, 0.0025);
}

TEST_F(FilterBudgetTest, BothKindsLiveInOneTree) {
  ASSERT_OK(Reopen({.filter_bits_per_key = 7, .filter_kind = FilterKind::kRibbon}));
  ASSERT_OK(Load(0, kKeys / 2));
  ASSERT_OK(db_->Compact());
  ASSERT_OK(Reopen({.filter_kind = FilterKind::kBloom}));
  ASSERT_OK(Load(kKeys / 2));
  MeasureMisses();
  const Stats stats = db_->GetStats();
  // The newer run gets about eight bits a key, with which a Ribbon would pass 0.5%.
  EXPECT_NEAR(stats.levels.front().measured_false_positive_rate(), 0.023, 0.006);
  EXPECT_NEAR(stats.levels.back().measured_false_positive_rate(), 0.01, 0.004);
  for (uint64_t i = 0; i < kKeys; ++i) ASSERT_TRUE(db_->Contains(Scattered(i)).value());
}

TEST_F(FilterBudgetTest, TheLevelsEvidenceAddsUpAndMatchesTheExpectedRates) {
  ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes, .filter_bits_per_key = 5}));
  ASSERT_OK(Load());
  ASSERT_OK(Load(0, 500));
  MeasureMisses();
  EXPECT_EQ(db_->GetStats().data_block_reads, db_->GetStats().filter_false_positives);
  // Keys of one batch may share a block read, so only the answers add up from here on.
  std::vector<std::string> keys;
  for (uint64_t i = 0; i < 100; ++i) keys.push_back(NumberedKey(kKeys + 2 * i + 1));
  ASSERT_OK(CheckMultiGet(*db_, {}, keys));

  const Stats stats = db_->GetStats();
  LevelStats sum;
  for (const LevelStats& level : stats.levels) {
    EXPECT_EQ(level.filter_checks, level.filter_negatives + level.filter_false_positives);
    EXPECT_EQ(level.filter_checks > 0, level.tables > 0);
    EXPECT_NEAR(level.measured_false_positive_rate(), level.expected_false_positive_rate,
                0.008 + level.expected_false_positive_rate / 5);
    sum.filter_checks += level.filter_checks;
    sum.filter_negatives += level.block_reads_saved();
    sum.filter_bytes += level.filter_bytes;
  }
  EXPECT_GT(stats.filter_checks, 3 * kKeys / 2);
  EXPECT_EQ(sum.filter_checks, stats.filter_checks);
  EXPECT_EQ(sum.filter_negatives, stats.filter_negatives);
  EXPECT_EQ(sum.filter_bytes, stats.filter_bytes);
}

TEST_F(FilterBudgetTest, MayContainDoesNoIoAndRejectsMostAbsentKeys) {
  ASSERT_OK(Reopen({.write_buffer_size = 256 << 10, .max_open_files = 1}));
  ASSERT_OK(Load());
  ASSERT_OK(db_->Put("in memory", ""));
  uint64_t ios = 0;
  files_.Observe([&](const Io&) { ++ios; });
  uint64_t passed = 0;
  for (uint64_t i = 0; i < kKeys; ++i) {
    ASSERT_TRUE(db_->MayContain(NumberedKey(2 * i)));
    passed += db_->MayContain(NumberedKey(2 * i + 1)) ? 1 : 0;
  }
  files_.Observe(nullptr);
  EXPECT_TRUE(db_->MayContain("in memory"));
  EXPECT_EQ(ios, 0);
  EXPECT_LT(passed, kKeys / 20);
}

using RebuildFiltersTest = FilterBudgetTest;

TEST_F(RebuildFiltersTest, ChangesEveryFilterAndNoDataBlock) {
  ASSERT_OK(Reopen({.write_buffer_size = 256 << 10,
                    .filter_bits_per_key = 0,
                    .compression = Compression::kNone}));
  ASSERT_OK(Load());
  // A rewrite would now compress the blocks.
  ASSERT_OK(Reopen({.write_buffer_size = 256 << 10, .compression = Compression::kZstd}));
  ASSERT_OK(db_->WaitForCompactions());
  Iterator held = db_->NewIterator();
  for (const FilterOptions& filter : {FilterOptions{.bits_per_key = 16},
                                      FilterOptions{.bits_per_key = 8, .kind = FilterKind::kRibbon},
                                      FilterOptions{.bits_per_key = 0}}) {
    const Stats before = db_->GetStats();
    ASSERT_OK(db_->RebuildFilters(filter));
    const Stats after = db_->GetStats();
    EXPECT_NEAR(bits_per_key(), filter.bits_per_key, filter.bits_per_key / 10);
    EXPECT_EQ(after.tables, before.tables);
    EXPECT_NEAR(static_cast<double>(after.table_bytes - after.filter_bytes),
                static_cast<double>(before.table_bytes - before.filter_bytes),
                200 * static_cast<double>(after.tables));
    EXPECT_LT(MeasureMisses(), 0.03);
  }
  EXPECT_EQ(std::ranges::distance(held), kKeys);
}

TEST_F(RebuildFiltersTest, TheSettingsAreStoredAndLaterTablesUseThem) {
  const FilterOptions filter = {.bits_per_key = 20, .prefix_length = 3};
  ASSERT_OK(db_->CreateFamily("f")->RebuildFilters(filter));
  ASSERT_OK(ReopenFrom(files_.SyncedOnly()));
  ASSERT_OK_AND_ASSIGN(Family family, db_->OpenFamily("f"));
  EXPECT_TRUE(family.GetFamilyOptions()->filter == filter);
  for (uint64_t i = 0; i < 2000; ++i) ASSERT_OK(family.Put(NumberedKey(i), ""));
  ASSERT_OK(family.Flush());
  EXPECT_NEAR(bits_per_key(), 20, 1);
}

}  // namespace
}  // namespace siftdb::test
