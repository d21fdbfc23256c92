// What filters save a lookup, seen through the counters and the file system.

#include <string>
#include <vector>

#include "tests/db/api/fixtures.h"

namespace siftdb::test {
namespace {

// Three tables that each span the whole key range. Stored keys are even and absent ones odd.
class FilteredLookupTest : public SimulatedFixture {
 protected:
  static constexpr uint64_t kTables = 3;
  static constexpr uint64_t kKeysPerTable = 2000;

  void Load(const Options& options) {
    ASSERT_OK(Reopen(options));
    for (uint64_t table = 0; table < kTables; ++table) {
      ASSERT_OK(Fill(2 * table, kKeysPerTable, 2 * kTables));
      ASSERT_OK(db_->Flush());
    }
    ASSERT_OK(db_->WaitForCompactions());
    ASSERT_EQ(db_->GetStats().sorted_runs, kTables);
  }

  // Within every table's range, so that only a filter or a search can answer.
  static std::vector<std::string> AbsentKeys() {
    std::vector<std::string> keys;
    for (uint64_t i = kTables; i < kTables * (kKeysPerTable - 1); ++i) {
      keys.push_back(NumberedKey(2 * i + 1));
    }
    return keys;
  }

  Stats StatsAfterMisses(const ReadOptions& options = {}) {
    for (const std::string& key : AbsentKeys()) EXPECT_FALSE(db_->Contains(key, options).value());
    return db_->GetStats();
  }
};

// A search of an index always leads to a data block, so no block asked for means no index searched.
TEST_F(FilteredLookupTest, ANoReadsNeitherIndexNorData) {
  ASSERT_NO_FATAL_FAILURE(Load({.max_open_files = 1}));
  uint64_t ios = 0;
  files_.Observe([&](const Io&) { ++ios; });
  uint64_t answered_by_filters = 0;
  const std::vector<std::string> keys = AbsentKeys();
  for (const std::string& key : keys) {
    const Stats before = db_->GetStats();
    ios = 0;
    EXPECT_TRUE(HasCode(db_->Get(key, {.fill_cache = false}), Code::kNotFound));
    const Stats after = db_->GetStats();
    const uint64_t maybes = kTables - (after.filter_negatives - before.filter_negatives);
    ASSERT_EQ(after.filter_checks - before.filter_checks, kTables);
    ASSERT_EQ(after.filter_false_positives - before.filter_false_positives, maybes);
    ASSERT_EQ(after.cache_hits + after.cache_misses - before.cache_hits - before.cache_misses,
              maybes);
    ASSERT_EQ(ios == 0, maybes == 0);
    if (maybes == 0) ++answered_by_filters;
  }
  files_.Observe(nullptr);
  EXPECT_GT(answered_by_filters, keys.size() * 95 / 100);
  EXPECT_LT(answered_by_filters, keys.size());
}

TEST_F(FilteredLookupTest, MultiGetAndPutIfAbsentAskTheFiltersToo) {
  ASSERT_NO_FATAL_FAILURE(Load({}));
  const std::vector<std::string> keys = AbsentKeys();
  ASSERT_OK(CheckMultiGet(*db_, model_, keys));
  for (const std::string& key : keys) ASSERT_TRUE(db_->PutIfAbsent(key, "").value());
  const Stats stats = db_->GetStats();
  EXPECT_GE(stats.filter_checks, 3 * kTables * keys.size());
  EXPECT_LT(stats.data_block_reads, stats.filter_checks / 50);
}

TEST_F(FilteredLookupTest, BypassingFiltersReadsABlockOfEveryTable) {
  ASSERT_NO_FATAL_FAILURE(Load({}));
  const Stats stats = StatsAfterMisses({.use_filters = false});
  EXPECT_EQ(stats.filter_checks, 0);
  EXPECT_EQ(stats.filter_false_positives, 0);
  EXPECT_EQ(stats.data_block_reads, kTables * AbsentKeys().size());
}

TEST_F(FilteredLookupTest, ZeroBitsWritesNoFilters) {
  ASSERT_NO_FATAL_FAILURE(Load({.filter_bits_per_key = 0}));
  const Stats stats = StatsAfterMisses();
  EXPECT_EQ(stats.filter_bytes, 0);
  EXPECT_EQ(stats.filter_checks, 0);
  EXPECT_EQ(stats.data_block_reads, kTables * AbsentKeys().size());
}

TEST_F(FilteredLookupTest, StoredFiltersAreUsedWhateverTheReadersOptions) {
  ASSERT_NO_FATAL_FAILURE(Load({.filter_bits_per_key = 20}));
  ASSERT_OK(Reopen({.filter_bits_per_key = 0}));
  const Stats stats = StatsAfterMisses();
  EXPECT_EQ(stats.filter_checks, kTables * AbsentKeys().size());
  EXPECT_LT(stats.data_block_reads, stats.filter_checks / 1000);
  EXPECT_OK(MatchesModel());
}

}  // namespace
}  // namespace siftdb::test
