// `GetStats`, and what it shows of `Flush`, `Compact` and the block cache.

#include <array>
#include <cstdint>
#include <string>

#include "tests/db/api/fixtures.h"

namespace siftdb::test {
namespace {

class StatsTest : public InlineJobsFixture {
 protected:
  // Totals over the table files that are there.
  LevelStats TableFiles() const {
    LevelStats found;
    for (const auto& [path, contents] : files_.Files()) {
      if (path.extension() != ".sst") continue;
      ++found.tables;
      found.table_bytes += contents.size();
    }
    return found;
  }

  LevelStats SumOfLevels() const {
    LevelStats sum;
    for (const LevelStats& level : db_->GetStats().levels) {
      sum.tables += level.tables;
      sum.table_bytes += level.table_bytes;
      sum.keys += level.keys;
      sum.filter_bytes += level.filter_bytes;
    }
    return sum;
  }
};

TEST_F(StatsTest, ANewDatabaseHasDoneNothing) {
  ASSERT_OK(db_->Flush());
  ASSERT_OK(db_->Compact());
  const Stats stats = db_->GetStats();
  EXPECT_EQ(stats.tables, 0);
  EXPECT_EQ(stats.sorted_runs, 0);
  EXPECT_EQ(stats.flush_bytes_written, 0);
  EXPECT_EQ(stats.compactions, 0);
  EXPECT_EQ(stats.stall_time.count(), 0);
  EXPECT_OK(stats.write_error);
  EXPECT_THAT(stats.filter_probe, testing::AnyOf("avx2", "portable"));
}

TEST_F(StatsTest, FlushMovesMemoryIntoATable) {
  ASSERT_OK(Fill(0, 1000));
  const Stats before = db_->GetStats();
  EXPECT_GT(before.memtable_bytes, 100'000);
  EXPECT_GT(before.log_bytes_written, 100'000);

  ASSERT_OK(db_->Flush());
  const Stats after = db_->GetStats();
  EXPECT_LT(after.memtable_bytes, before.memtable_bytes);
  EXPECT_EQ(after.flushes, 1);
  EXPECT_EQ(after.flush_bytes_written, TableFiles().table_bytes);
  EXPECT_EQ(SumOfLevels().keys, 1000);
  EXPECT_GT(after.index_bytes, 0);
}

TEST_F(StatsTest, TheTreeIsTheFilesOnDisk) {
  ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes}));
  for (uint64_t first = 0; first < 20; ++first) ASSERT_OK(Fill(first, 400, 20));
  ASSERT_OK(db_->WaitForCompactions());
  const Stats stats = db_->GetStats();
  EXPECT_GT(stats.compactions, 0);
  EXPECT_GT(stats.compaction_bytes_written, 0);
  EXPECT_EQ(stats.compaction_debt_bytes, 0);
  EXPECT_EQ(stats.data_block_reads, 0) << "compactions are not counted";
  for (const LevelStats& total : {TableFiles(), SumOfLevels()}) {
    EXPECT_EQ(stats.tables, total.tables);
    EXPECT_EQ(stats.table_bytes, total.table_bytes);
  }
  EXPECT_EQ(stats.filter_bytes, SumOfLevels().filter_bytes);
}

TEST_F(StatsTest, CompactLeavesOneRunOfLiveKeysWithTheFilterBitsAskedFor) {
  ASSERT_OK(Reopen({.write_buffer_size = 256 << 10, .filter_bits_per_key = 12}));
  ASSERT_OK(Fill(0, 8000));
  ASSERT_OK(Fill(0, 4000, 2));
  for (uint64_t i = 0; i < 2000; ++i) ASSERT_OK(db_->Delete(NumberedKey(4 * i)));
  ASSERT_OK(db_->Compact());
  EXPECT_EQ(db_->GetStats().sorted_runs, 1);
  EXPECT_EQ(SumOfLevels().keys, 6000);
  EXPECT_NEAR(8.0 * static_cast<double>(SumOfLevels().filter_bytes) / 6000, 12, 2);
}

TEST_F(StatsTest, CompactingARangeRewritesOnlyItsTables) {
  ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes}));
  ASSERT_OK(Fill(0, 8000));
  ASSERT_OK(db_->Compact());
  const Stats before = db_->GetStats();
  for (uint64_t i = 1000; i < 1100; ++i) ASSERT_OK(db_->Delete(NumberedKey(i)));
  ASSERT_OK(db_->Compact(NumberedKey(1000), NumberedKey(1100)));
  EXPECT_EQ(SumOfLevels().keys, 7900);
  EXPECT_LT(db_->GetStats().compaction_bytes_written - before.compaction_bytes_written,
            before.table_bytes / 4);
}

TEST_F(StatsTest, AnIteratorKeepsItsTablesUntilDestroyed) {
  ASSERT_OK(Fill(0, 1000));
  ASSERT_OK(db_->Flush());
  {
    const Iterator iterator = db_->NewIterator();
    ASSERT_OK(Fill(0, 1000));
    ASSERT_OK(db_->Compact());
    EXPECT_GT(TableFiles().tables, db_->GetStats().tables);
  }
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_EQ(TableFiles().tables, db_->GetStats().tables);
}

TEST_F(StatsTest, ABlockIsReadOnceUnlessKeptOutOfTheCache) {
  ASSERT_OK(Store("key", "value"));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(db_->WaitForCompactions());
  const uint64_t reads = files_.counts().reads;
  for (int i = 0; i < 2; ++i) ASSERT_OK(db_->Get("key", {.fill_cache = false}));
  EXPECT_EQ(db_->GetStats().cache_bytes, 0);
  for (int i = 0; i < 5; ++i) ASSERT_OK(db_->Get("key"));

  const Stats stats = db_->GetStats();
  EXPECT_EQ(files_.counts().reads - reads, 3);
  EXPECT_EQ(stats.cache_misses, 3);
  EXPECT_EQ(stats.cache_hits, 4);
  EXPECT_EQ(stats.data_block_reads, 7);
  EXPECT_GT(stats.cache_bytes, 0);
}

// Each block is asked for twice, and no table is large enough to make a long scan by itself.
TEST_F(StatsTest, LongScansSideBySideLeaveAFullCacheAlone) {
  constexpr uint64_t kKeys = 12'000;
  ASSERT_OK(Reopen({.write_buffer_size = 1 << 20, .block_cache_size = 256 << 10}));
  for (uint64_t i = 0; i < kKeys; ++i) ASSERT_OK(db_->Put(NumberedKey(i), random_.Bytes(1000)));
  ASSERT_OK(db_->Compact());
  std::array scans = {db_->NewIterator(), db_->NewIterator()};
  const auto scan_until = [&](uint64_t end) {
    while (scans[0].Valid() && scans[0].key() < NumberedKey(end)) {
      for (Iterator& scan : scans) scan.Next();
    }
  };
  const auto misses_of_hot_keys = [&] {
    const uint64_t before = db_->GetStats().cache_misses;
    for (uint64_t i = 0; i < 100; ++i) EXPECT_OK(db_->Get(NumberedKey(i)));
    return db_->GetStats().cache_misses - before;
  };
  for (Iterator& scan : scans) scan.SeekToFirst();
  scan_until(kKeys / 2);
  for (int round = 0; round < 20; ++round) misses_of_hot_keys();
  scan_until(kKeys);
  EXPECT_LT(misses_of_hot_keys(), 10);
}

TEST_F(StatsTest, ALongScanThatFitsInTheCacheIsThereOnceItHasBeenRepeated) {
  constexpr size_t kBytes = 40 << 20;
  for (const size_t value_bytes : {1000, 5000}) {
    ASSERT_OK(Reopen({.block_cache_size = 64 << 20}));
    ASSERT_OK_AND_ASSIGN(Family family, db_->CreateFamily(std::to_string(value_bytes)));
    for (uint64_t i = 0; i < kBytes / value_bytes; ++i)
      ASSERT_OK(family.Put(NumberedKey(i), std::string(value_bytes, 'v')));
    ASSERT_OK(family.Compact());
    const auto cached_after_scan = [&] {
      EXPECT_OK(family.Scan({}, [](std::string_view, std::string_view) { return true; }));
      return db_->GetStats().cache_bytes;
    };
    EXPECT_LT(cached_after_scan(), kBytes / 20) << value_bytes;
    EXPECT_GT(cached_after_scan(), kBytes / 2) << value_bytes;
  }
}

TEST_F(StatsTest, ALongScanLeavesAFullCacheAloneHoweverOftenItIsRepeated) {
  constexpr size_t kCacheBytes = 32 << 20;
  for (const size_t value_bytes : {1000, 5000}) {
    ASSERT_OK(Reopen({.block_cache_size = kCacheBytes}));
    const uint64_t keys = kCacheBytes * 3 / 4 / value_bytes;
    ASSERT_OK_AND_ASSIGN(Family family, db_->CreateFamily(std::to_string(value_bytes)));
    for (uint64_t i = 0; i < 3 * keys; ++i)
      ASSERT_OK(family.Put(NumberedKey(i), std::string(value_bytes, 'v')));
    ASSERT_OK(family.Compact());
    for (uint64_t i = 0; i < keys; ++i) ASSERT_OK(family.Get(NumberedKey(i)));
    for (int scan = 0; scan < 20; ++scan) {
      Iterator iterator = family.NewIterator();
      for (iterator.Seek(NumberedKey(keys)); iterator.Valid(); iterator.Next())
        ASSERT_EQ(iterator.value().size(), value_bytes);
    }
    const uint64_t reads = files_.counts().reads;
    for (uint64_t i = 0; i < keys; ++i)
      ASSERT_OK(family.Get(NumberedKey(i), {.fill_cache = false}));
    EXPECT_LT(files_.counts().reads - reads, keys / 10) << value_bytes;
  }
}

TEST_F(StatsTest, TheCacheStaysUnderItsCeiling) {
  constexpr size_t kCeiling = 256 << 10;
  ASSERT_OK(Reopen({.block_cache_size = kCeiling}));
  ASSERT_OK(Fill(0, 10'000));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(MatchesModel());
  EXPECT_LE(db_->GetStats().cache_bytes, kCeiling);
  EXPECT_GT(db_->GetStats().cache_bytes, kCeiling / 2);
}

}  // namespace
}  // namespace siftdb::test
