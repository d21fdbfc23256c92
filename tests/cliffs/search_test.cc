// A short search for cliffs, and the proof that it can find one. `siftdb_cliffs` searches longer.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "tests/cliffs/judge.h"
#include "tests/cliffs/run.h"
#include "tests/cliffs/scenario.h"

namespace siftdb::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::StartsWith;

class SeededSearch : public ::testing::TestWithParam<int64_t> {};

TEST_P(SeededSearch, FindsNoCliff) {
  EXPECT_THAT(FindCliffs(Scenario::FromSeed(GetParam())).value(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Seeds, SeededSearch, ::testing::Range<int64_t>(1, 9),
                         ::testing::PrintToStringParamName());

// These depend on the joining of scraps, on weighing what snapshots kept in bytes, on the limit on
// range tombstones, and on the tiers of level 0.
INSTANTIATE_TEST_SUITE_P(RareShapes, SeededSearch, ::testing::Values(9, 99, 151, 181, 201),
                         ::testing::PrintToStringParamName());

// In turn: scraps in level 0, expired large values, short range deletions near large values, many
// range deletions under tiny flushes, ingests around queues, and values among operands.
INSTANTIATE_TEST_SUITE_P(RareMixes, SeededSearch,
                         ::testing::Values(5112, 5282, 5400, 7011, 7103, 40178, 1364377285),
                         ::testing::PrintToStringParamName());

// Quiet families beside ingests, and operands among a stack's dead keys.
INSTANTIATE_TEST_SUITE_P(RareNeighbours, SeededSearch, ::testing::Values(8024, 40339, 30123),
                         ::testing::PrintToStringParamName());

// Scraps between the tables of ordered streams, twice range deletions that are each one block long,
// and a log that ingests keep.
INSTANTIATE_TEST_SUITE_P(RareLayouts, SeededSearch,
                         ::testing::Values(365164179, 1941848680, 1941848776, 59896380291),
                         ::testing::PrintToStringParamName());

// Its costs can differ a little: each table's filter has a random seed, and a false positive can
// start a compaction.
TEST(CliffSearch, ASeedGivesEachFamilyTheSameWorkEveryTime) {
  const auto run = [] {
    const Counts counts = RunScenario(Scenario::FromSeed(8), kSmallRunBytes / 4).value();
    std::vector<std::vector<uint64_t>> work;
    work.reserve(counts.families.size());
    for (const FamilyCounts& family : counts.families) {
      work.push_back(
          {family.bytes_put, family.seeks, family.deaths, family.live_bytes, family.live_keys});
    }
    return work;
  };
  const auto first = run();
  ASSERT_FALSE(first.empty());
  EXPECT_EQ(run(), first);
}

TEST(CliffSearch, FindsTheSpaceThatALeakedSnapshotHolds) {
  const Scenario scenario = {
      .families = {{.value_bytes = 1000, .purge = Purge::kDeleteScattered, .purge_percent = 50}},
      .leaks_snapshot = true};
  const std::vector<std::string> cliffs = FindCliffs(scenario).value();
  EXPECT_THAT(cliffs, Contains(StartsWith("stored bytes for each live byte is over")));
  EXPECT_THAT(cliffs, Contains(StartsWith("disk for each live byte is over")));
}

class JudgeTest : public ::testing::Test {
 protected:
  const Scenario scenario_ = {.families = {{.value_bytes = 1000}}};
  const Counts sound_ = RunScenario(scenario_, kSmallRunBytes).value();
};

TEST_F(JudgeTest, BoundsEveryCost) {
  ASSERT_THAT(JudgeCounts(scenario_, sound_, sound_), IsEmpty());
  constexpr uint64_t kFarTooMuch = 100 * kSmallRunBytes;
  for (const auto cost :
       {&FamilyCounts::table_bytes_written, &FamilyCounts::dead_keys_skipped,
        &FamilyCounts::peak_memtable_bytes, &FamilyCounts::peak_runs, &FamilyCounts::table_bytes,
        &FamilyCounts::tables, &FamilyCounts::index_and_filter_bytes,
        &FamilyCounts::bytes_written_while_idle}) {
    Counts spoilt = sound_;
    spoilt.families.front().*cost = kFarTooMuch;
    EXPECT_EQ(JudgeCounts(scenario_, spoilt, sound_).size(), 1);
  }
  for (const auto cost :
       {&Counts::file_bytes_written, &Counts::peak_log_bytes, &Counts::disk_bytes}) {
    Counts spoilt = sound_;
    spoilt.*cost = kFarTooMuch;
    EXPECT_EQ(JudgeCounts(scenario_, sound_, spoilt).size(), 1);
  }
}

TEST_F(JudgeTest, FindsACostThatGrowsWithinItsBound) {
  Counts small = sound_;
  Counts large = sound_;
  small.families.front().table_bytes_written = 3 * kSmallRunBytes;
  large.families.front().table_bytes_written = 12 * kSmallRunBytes;
  EXPECT_THAT(JudgeCounts(scenario_, small, large),
              ElementsAre(StartsWith("bytes written for each byte put grows")));
}

}  // namespace
}  // namespace siftdb::test
