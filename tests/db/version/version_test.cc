// Versions, their locator, live tables and the snapshot list.

#include <string>
#include <vector>

#include "db/state/snapshot_list.h"
#include "tests/db/version/version_fixture.h"
#include "tests/support/manual_clock.h"
#include "tests/support/status_matchers.h"

namespace siftdb::test {
namespace {

using namespace internal;

using VersionTest = VersionFixture;

TEST_F(VersionTest, TheLocatorListsExactlyTheTablesThatSpanAKeyNewestFirst) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    ModelGenerator random(seed);
    const std::string script = seed == 0 ? "" : RandomVersion(random);
    const auto version = MakeVersion(script);
    std::vector<std::string> keys = {"", "\xff"};
    for (std::string key = "a"; key <= "z"; ++key[0]) keys.insert(keys.end(), {key, KeyAfter(key)});

    for (const std::string& key : keys) {
      std::vector<std::pair<const Table*, size_t>> wanted;
      for (const auto& run : version->runs()) {
        for (const LiveTable* table : run->tables()) {
          if (table->range().Overlaps({key, key}))
            wanted.emplace_back(&table->table(), run->id().level);
        }
      }
      std::vector<std::pair<const Table*, size_t>> found;
      for (Candidates candidates = version->Locate(key);
           const Candidate* candidate = candidates.Next();) {
        ASSERT_TRUE(
            candidate->filter->MayContain(HashKey(candidate->table->properties().largest_key)));
        found.emplace_back(candidate->table, candidate->level);
      }
      ASSERT_EQ(found, wanted) << testing::PrintToString(key) << " in " << script;
    }
  }
}

TEST_F(VersionTest, AMissingFilterMeansMaybe) {
  const EntryModel ends = {{"", {{1, ""}}}, {"m", {{2, ""}}}};
  const auto with = VersionOf({MakeTable(ends)});
  const auto without = VersionOf({MakeTable(ends, 0)});
  const Version& filtered = *with;
  const Version& unfiltered = *without;
  EXPECT_TRUE(filtered.MayContain(""));
  EXPECT_FALSE(filtered.MayContain("c"));
  EXPECT_TRUE(unfiltered.MayContain("c"));
  EXPECT_FALSE(unfiltered.MayContain("n"));
}

TEST_F(VersionTest, AnEditPutsTablesInTheirPlace) {
  const auto version = MakeVersion("0: a-b c-d e-f 6: a-c s-z");
  const auto top = version->level0();
  const auto other = MakeVersion("0: k-m");
  const TableRef added = other->runs()[0]->tables()[0]->shared_from_this();
  const auto after = [&](const std::vector<size_t>& removed, RunId run,
                         const std::vector<TableRef>& tables) {
    VersionEdit edit;
    for (const size_t each : removed) edit.runs[top[each]->id()].removed = {top[each]->tables()[0]};
    edit.runs[run].added = tables;
    return Describe(Version(version->RunsAfter(edit)));
  };
  EXPECT_EQ(after({}, version->NewestRunId({}), {added}), "0: k-m a-b c-d e-f 6: a-c s-z");
  EXPECT_EQ(after({1, 2}, top[2]->id(), {added}), "0: a-b k-m 6: a-c s-z");
  EXPECT_EQ(after({2}, {6}, {top[2]->tables()[0]->shared_from_this()}),
            "0: a-b c-d 6: a-c e-f s-z");
  EXPECT_EQ(after({0, 1, 2}, {3}, {}), "6: a-c s-z");
}

TEST_F(VersionTest, HasNoRoomForTablesThatWouldOverlap) {
  const auto version = MakeVersion("6: a-c s-z");
  const auto has_room = [&](const std::string& added, size_t removed_count) {
    VersionEdit edit;
    const auto removed = version->TablesOf({6}).first(removed_count);
    edit.runs[{6}].removed.assign(removed.begin(), removed.end());
    const auto source = MakeVersion("0: " + added);
    for (const auto& run : source->runs())
      edit.runs[{6}].added.push_back(run->tables()[0]->shared_from_this());
    return version->HasRoomFor(edit);
  };
  EXPECT_TRUE(has_room("k-m d-e", 0));
  EXPECT_FALSE(has_room("k-m d-k", 0));
  EXPECT_FALSE(has_room("c-e", 0));
  EXPECT_TRUE(has_room("c-e", 1));
  EXPECT_FALSE(has_room("c-s", 1));
}

TEST_F(VersionTest, ALargeRunStaysRightThroughEditsAndSharesWhatTheyLeaveAlone) {
  constexpr uint64_t kTables = 1500;
  std::vector<TableRef> all;
  for (uint64_t i = 0; i < kTables; ++i)
    all.push_back(
        MakeTable({{NumberedKey(3 * i), {{1, ""}}}, {NumberedKey(3 * i + 1), {{1, ""}}}}));
  const auto find = [](const Version& version, uint64_t number) {
    const std::string key = NumberedKey(number);
    return version.Locate(key).Next();
  };
  ModelGenerator random(1);
  std::vector<bool> held(kTables);
  auto version = std::make_shared<const Version>();
  for (int round = 0; round < 150; ++round) {
    VersionEdit edit;
    const uint64_t first = random.Below(kTables);
    const bool adds = !random.OneIn(3);
    for (uint64_t i = first, end = first + random.Below(round % 2 == 0 ? 3 : 400);
         i < std::min(end, kTables); ++i) {
      if (held[i] == adds) continue;
      held[i] = adds;
      adds ? edit.runs[{6}].added.push_back(all[i])
           : edit.runs[{6}].removed.push_back(all[i].get());
    }
    const auto before = std::exchange(version, std::make_shared<Version>(version->RunsAfter(edit)));
    ASSERT_TRUE(IsRun(version->TablesOf({6})));
    ASSERT_EQ(version->totals().tables, std::ranges::count(held, true));
    size_t rebuilt = 0;
    for (uint64_t i = 0; i < kTables; ++i) {
      const Candidate* const candidate = find(*version, 3 * i + 1);
      ASSERT_EQ(candidate != nullptr ? candidate->table : nullptr,
                held[i] ? &all[i]->table() : nullptr);
      ASSERT_EQ(find(*version, 3 * i + 2), nullptr);
      rebuilt += candidate != find(*before, 3 * i + 1) ? 1 : 0;
    }
    if (round % 2 == 0 && !before->large_runs().empty() && !version->large_runs().empty()) {
      EXPECT_LT(rebuilt, 300);
    }
  }
  EXPECT_FALSE(version->large_runs().empty());
}

TEST_F(VersionTest, RangesSelectTheTablesThatTheyTouch) {
  const auto version = MakeVersion("6: b-d f-h k-m");
  const internal::Run run = version->runs().front()->tables();
  EXPECT_EQ(Describe(Overlapping(run, {"d", "f"})), "b-d f-h");
  EXPECT_EQ(Describe(Overlapping(run, {"i", "j"})), "");
  EXPECT_EQ(Describe(Within(run, {"d", "f"})), "b-d");
  EXPECT_EQ(Describe(Within(run, {"e", std::nullopt})), "f-h k-m");
  EXPECT_EQ(Describe(Within(run, {"z", "a"})), "");
  EXPECT_TRUE(IsRun(run));
  const auto touching = MakeVersion("0: a-c c-d");
  EXPECT_FALSE(
      IsRun(std::array{touching->runs()[0]->tables()[0], touching->runs()[1]->tables()[0]}));
}

TEST_F(VersionTest, AnObsoleteTableGoesWithItsLastUserWhileTheLockIsHeld) {
  const auto is_left_behind = [&](bool obsolete) {
    TableRef table = MakeTable(EvenKeys(1, 1));
    const FileNumber number = table->number();
    if (obsolete) table->handle()->SetListed(false);
    EXPECT_TRUE(cache_->IsInUse(number) && files_.Files().contains(PathOf(number)));
    table.reset();
    EXPECT_FALSE(cache_->IsInUse(number));
    return files_.Files().contains(PathOf(number));
  };
  EXPECT_TRUE(is_left_behind(false));
  EXPECT_FALSE(is_left_behind(true));
  cache_->NoteUnlocked();
  EXPECT_TRUE(is_left_behind(true));
}

TEST_F(VersionTest, TheStoreOpensOnlyTheVeryTableThatIsListed) {
  std::vector<FileMetadata> listings(3, MakeVersion("2: a-b")->runs()[0]->tables()[0]->Metadata(2));
  EXPECT_EQ(listings[0].level, 2);
  ++listings[1].size_bytes;
  listings[2].id = TableId{1};
  EXPECT_OK(cache_->Open(listings[0]));
  EXPECT_TRUE(HasCode(cache_->Open(listings[1]), absl::StatusCode::kDataLoss));
  EXPECT_TRUE(HasCode(cache_->Open(listings[2]), absl::StatusCode::kDataLoss));
}

TEST(SnapshotList, GivesEachReadPointOnceWithTheEarliestTimeThatMayJudgeIt) {
  ManualClock clock;
  Sequencer sequencer(Sequence{3}, clock);
  sequencer.NoteDeadlines();
  const ExpiryClock expiry_clock(clock, std::nullopt, true);
  SnapshotList list(sequencer, expiry_clock);
  const auto sequences = [&](Sequence newest_input) {
    std::vector<Sequence> all;
    for (const ReadPoint& reader : list.Readers(newest_input)) all.push_back(reader.sequence);
    return all;
  };
  const ReadPoint one = list.Acquire();
  const ReadPoint twin = list.Acquire();
  EXPECT_EQ(sequences({}), (std::vector{Sequence{3}, kMaxSequence}));
  list.Release(twin);
  EXPECT_EQ(sequences({}), (std::vector{Sequence{3}, kMaxSequence}));
  clock.Jump(-std::chrono::hours(1));
  EXPECT_EQ(list.Readers({}).front().time, clock.WallNow());
  list.Release(one);
  EXPECT_EQ(sequences(Sequence{3}), std::vector{kMaxSequence});
  EXPECT_EQ(sequences(Sequence{4}), (std::vector{Sequence{3}, kMaxSequence}))
      << "an ingest in flight";
}

}  // namespace
}  // namespace siftdb::test
