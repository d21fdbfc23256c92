// Versions, their locator, live tables and the timeline.

#include <string>
#include <vector>

#include "db/state/sequencer.h"
#include "tests/db/version/tree_fixture.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

using namespace internal;

using TreeTest = TreeFixture;

TEST_F(TreeTest, TheLocatorListsExactlyTheTablesThatSpanAKeyNewestFirst) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    ModelGenerator random(seed);
    const std::string script = seed == 0 ? "" : RandomTree(random);
    const auto version = MakeVersion(script);
    std::vector<std::string> keys = {"", "\xff"};
    for (std::string key = "a"; key <= "z"; ++key[0]) keys.insert(keys.end(), {key, KeyAfter(key)});

    for (const std::string& key : keys) {
      std::vector<const Table*> wanted;
      for (const std::vector<TableRef>& level : version->levels()) {
        for (const TableRef& table : level) {
          if (table->range().Overlaps({key, key})) wanted.push_back(&table->table());
        }
      }
      std::vector<const Table*> found;
      for (const Candidate& candidate : version->locator().Candidates(key)) {
        ASSERT_TRUE(
            candidate.bloom->MayContain(HashKey(candidate.table->properties().largest_key)));
        ASSERT_EQ(std::ranges::count_if(
                      version->levels()[candidate.level],
                      [&](const TableRef& table) { return &table->table() == candidate.table; }),
                  1);
        found.push_back(candidate.table);
      }
      ASSERT_EQ(found, wanted) << testing::PrintToString(key) << " in " << script;
    }
  }
}

TEST_F(TreeTest, AMissingFilterMeansMaybe) {
  const EntryModel ends = {{"", {{1, ""}}}, {"m", {{2, ""}}}};
  const Version filtered(Levels{{{MakeTable(ends)}}});
  const Version unfiltered(Levels{{{MakeTable(ends, 0)}}});
  EXPECT_TRUE(filtered.MayContain(""));
  EXPECT_FALSE(filtered.MayContain("c"));
  EXPECT_TRUE(unfiltered.MayContain("c"));
  EXPECT_FALSE(unfiltered.MayContain("n"));
}

TEST_F(TreeTest, AnEditPutsTablesInTheirPlace) {
  const auto version = MakeVersion("0: a-b c-d e-f 6: a-c s-z");
  const std::vector<TableRef>& top = version->levels()[0];
  const std::vector<TableRef> added = MakeVersion("0: k-m")->levels()[0];
  EXPECT_EQ(Describe(Version(VersionEdit{{}, added, 0}.AppliedTo(version->levels()))),
            "0: k-m a-b c-d e-f 6: a-c s-z");
  EXPECT_EQ(Describe(Version(VersionEdit{{top[1], top[2]}, added, 0}.AppliedTo(version->levels()))),
            "0: a-b k-m 6: a-c s-z");
  EXPECT_EQ(Describe(Version(VersionEdit{{top[2]}, {top[2]}, 6}.AppliedTo(version->levels()))),
            "0: a-b c-d 6: a-c e-f s-z");
  EXPECT_EQ(Describe(Version(VersionEdit{top, {}, 3}.AppliedTo(version->levels()))), "6: a-c s-z");
}

TEST_F(TreeTest, RangesSelectTheTablesThatTheyTouch) {
  const auto version = MakeVersion("6: b-d f-h k-m");
  const internal::Run run = version->runs().front();
  EXPECT_EQ(Describe(Overlapping(run, {"d", "f"})), "b-d f-h");
  EXPECT_EQ(Describe(Overlapping(run, {"i", "j"})), "");
  EXPECT_EQ(Describe(Within(run, {"d", "f"})), "b-d");
  EXPECT_EQ(Describe(Within(run, {"e", std::nullopt})), "f-h k-m");
  EXPECT_EQ(Describe(Within(run, {"z", "a"})), "");
  EXPECT_TRUE(IsRun(run));
  EXPECT_FALSE(IsRun(MakeVersion("0: a-c c-d")->levels()[0]));
}

TEST_F(TreeTest, AnObsoleteTableGoesWithItsLastUserWhileTheLockIsHeld) {
  const auto is_left_behind = [&](bool obsolete) {
    TableRef table = MakeTable(EvenKeys(1, 1));
    const FileNumber number = table->number();
    if (obsolete) table->SetListed(false);
    EXPECT_TRUE(store_->IsInUse(number) && files_.Files().contains(PathOf(number)));
    table.reset();
    EXPECT_FALSE(store_->IsInUse(number));
    return files_.Files().contains(PathOf(number));
  };
  EXPECT_TRUE(is_left_behind(false));
  EXPECT_FALSE(is_left_behind(true));
  store_->NoteUnlocked();
  EXPECT_TRUE(is_left_behind(true));
}

TEST_F(TreeTest, TheStoreOpensOnlyTheVeryTableThatIsListed) {
  std::vector<FileMetadata> listings(3, MakeVersion("2: a-b")->Listing().front());
  EXPECT_EQ(listings[0].level, 2);
  ++listings[1].size_bytes;
  listings[2].id = TableId{1};
  EXPECT_OK(store_->Open(listings[0]));
  EXPECT_TRUE(HasCode(store_->Open(listings[1]), absl::StatusCode::kDataLoss));
  EXPECT_TRUE(HasCode(store_->Open(listings[2]), absl::StatusCode::kDataLoss));
}

TEST(Timeline, ListsEachPinnedMomentOnce) {
  const auto timeline = std::make_shared<Timeline>(Sequence{3}, SystemClock());
  const auto snapshots = [&] {
    std::vector<Sequence> sequences;
    for (const ReadPoint& reader : timeline->Readers()) sequences.push_back(reader.sequence);
    EXPECT_EQ(sequences.back(), kMaxSequence);
    sequences.pop_back();
    return sequences;
  };
  const SnapshotPin early(timeline);
  timeline->MakeVisible(Sequence{7});
  auto late = std::make_unique<SnapshotPin>(timeline);
  {
    const SnapshotPin twin(timeline);
    EXPECT_EQ(snapshots(), (std::vector{Sequence{3}, Sequence{7}}));
  }
  EXPECT_EQ(snapshots(), (std::vector{Sequence{3}, Sequence{7}}));
  late.reset();
  EXPECT_EQ(snapshots(), std::vector{Sequence{3}});
}

}  // namespace
}  // namespace siftdb::test
