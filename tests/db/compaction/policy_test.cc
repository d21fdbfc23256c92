#include "db/compaction/policy.h"

#include "db/background/table_reservations.h"
#include "db/compaction/compaction_job.h"
#include "db/compaction/filter_budget.h"
#include "db/compaction/level_picker.h"
#include "db/compaction/manual_picker.h"
#include "db/compaction/read_loss.h"
#include "db/compaction/tier_picker.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "tests/db/version/version_fixture.h"
#include "tests/support/inline_executor.h"

namespace siftdb::test {
namespace {

using namespace internal;

class PolicyTest : public VersionFixture {
 protected:
  // As in "merge c-k / a-f h-p into 6", with a stroke between runs.
  static std::string InWords(const std::optional<CompactionPlan>& plan) {
    if (!plan.has_value()) return "nothing";
    std::string runs;
    std::vector<RunSlice> slices = plan->inputs;
    slices.push_back(plan->output);
    for (const RunSlice& run : slices) {
      if (!run.tables.empty()) runs += (runs.empty() ? "" : " / ") + Describe(run.tables);
    }
    return (plan->action == CompactionAction::kMove ? "move " : "merge ") + runs + " into " +
           std::to_string(plan->output.id.level);
  }

  static bool Always(const CompactionPlan& /*plan*/) { return true; }

  std::string Pick(const std::string& script) {
    return InWords(CompactionPolicy().PickForShape(*MakeVersion(script), sizes_, Always));
  }

  // Just enough copies of a table to make level 0 due.
  static std::string Due(const std::string& table, const std::string& separator = " ") {
    std::string text = table;
    for (size_t count = 1; count < kLevel0CompactionRuns; ++count) text += separator + table;
    return text;
  }

  static bool IsTaken(const CompactionPlan& plan, const LiveTable* table) {
    return std::ranges::count(plan.tables(), table) > 0;
  }

  // Whatever the policy, a plan must keep newer entries above older ones and each level a run.
  static void ExpectSafe(const CompactionPlan& plan, const Version& version) {
    EXPECT_TRUE(std::ranges::is_sorted(plan.inputs, {}, &RunSlice::id))
        << "the inputs are not newest first";
    for (const RunSlice& input : plan.inputs) {
      EXPECT_LE(input.id, plan.output.id);
      for (const LiveTable* table : input.tables) {
        const std::string after = KeyAfter(table->range().largest);

        const std::string end = std::min(after, plan.end.value_or(after));
        for (const auto& run : version.runs()) {
          if (run->id() <= input.id || run->id() > plan.output.id) continue;
          for (const LiveTable* passed : Within(run->tables(), {table->range().smallest, end}))
            EXPECT_TRUE(IsTaken(plan, passed) && plan.action == CompactionAction::kMerge)
                << "sinks below " << Describe({&passed, 1});
        }
      }
    }
    if (plan.action != CompactionAction::kMerge) return;
    KeyRange all = RangeOf(plan.inputs.front().tables);
    for (const LiveTable* table : plan.tables()) all = all.Joined(table->range());
    const std::string end =
        std::min(KeyAfter(all.largest), plan.end.value_or(KeyAfter(all.largest)));
    for (const LiveTable* table : Within(version.TablesOf(plan.output.id), {all.smallest, end}))
      EXPECT_TRUE(IsTaken(plan, table)) << "straddles " << Describe({&table, 1});
  }

  // The version after a plan, which is really carried out.
  std::shared_ptr<const Version> After(const CompactionPlan& plan,
                                       const std::shared_ptr<const Version>& version) {
    cache_->file_numbers().SkipTo(FileNumber{1'000'000});
    ReadState state;
    state.version = version;
    state.settings =
        std::make_shared<FamilySettings>(FamilySettings{{.compression = Compression::kNone}});
    const auto never = [] { return absl::OkStatus(); };
    InlineExecutor executor;
    return std::make_shared<Version>(version->RunsAfter(
        RunCompaction({FamilyId::kDefault, state, {{kMaxSequence}}, *cache_, sizes_, never}, plan,
                      executor)
            .value()));
  }

  // The first step of `Compact` for those keys.
  std::optional<CompactionPlan> FirstStep(const std::shared_ptr<const Version>& version,
                                          const KeySpan& keys, const TargetSizes& sizes) {
    ReadState state;
    state.version = version;
    state.flushed_sequence = Sequence{1};
    state.settings = std::make_shared<FamilySettings>();
    return RangeCompaction(keys, state, FileNumber{1'000'000}).Next(state, {Sequence{1}}, sizes);
  }
};

TEST_F(PolicyTest, LeavesASettledTreeAlone) {
  for (const char* script :
       {"", "0: a-z", "6: a-f*9 g-z*9", "0: a-z 6: a-z", "5: c-d 6: a-z*200"}) {
    EXPECT_EQ(Pick(script), "nothing") << script;
    EXPECT_EQ(CompactionDebtBytes(*MakeVersion(script), sizes_), 0) << script;
  }
}

TEST_F(PolicyTest, MergesLevel0WithOnlyWhatItOverlaps) {
  const std::string script = "0: " + Due("f-k*0.08") + " 6: a-c d-f*0.1 k-m*0.1 p-z";
  EXPECT_EQ(Pick(script), "merge " + Due("f-k", " / ") + " / d-f k-m into 6");
  EXPECT_GT(CompactionDebtBytes(*MakeVersion(script), sizes_), 0);
}

TEST_F(PolicyTest, DoesNotRewriteALevelForTinyTables) {
  EXPECT_EQ(Pick("0: " + Due("a-z*0") + " b-y 6: a-z*9"), "merge " + Due("a-z", " / ") + " into 0");
}

TEST_F(PolicyTest, MovesTablesThatOverlapNothingUnlessTheyAreTiny) {
  EXPECT_EQ(Pick("1: g-h*5 6: a-c x-z"), "move g-h into 6");
  EXPECT_EQ(Pick("0: " + Due("g-h*0.1") + " 6: a-c*0.3 x-z"),
            "merge " + Due("g-h", " / ") + " into 6");
  EXPECT_EQ(Pick("1: c-h*5 6: a-c x-z"), "merge c-h / a-c into 6");
}

TEST_F(PolicyTest, LeavesAFewIngestedTablesAboveTheBaseLevel) {
  EXPECT_EQ(Pick("5: c-d g-h 6: a-z*9"), "nothing");
}

TEST_F(PolicyTest, MergesSmallRunsWithEachOtherRatherThanWithALargeLevel) {
  EXPECT_EQ(Pick("0: " + Due("a-z*0.2") + " 6: a-m*9 n-z*9"),
            "merge " + Due("a-z", " / ") + " into 0");
}

TEST_F(PolicyTest, TheNewestRunsMergeIntoTheOldestThatTheyOutweigh) {
  // Counting from the newest run.
  const auto target = [&](const std::string& script) -> std::string {
    const auto version = MakeVersion(script);
    const std::optional<Sweep> sweep = DueSweep(*version, std::nullopt, sizes_);
    if (!sweep.has_value()) return "none";
    if (!sweep->into.has_value()) return "base";
    const auto is_taken = [&](const auto& run) { return sweep->Takes(run->id()); };
    return std::to_string(std::ranges::count_if(version->runs(), is_taken) + 1);
  };
  EXPECT_EQ(target("0: a-z a-z a-z a-z a-z a-z 6: a-z"), "none");
  EXPECT_EQ(target("0: a-z a-z a-z a-z a-z a-z a-z 6: a-z*21"), "7");
  EXPECT_EQ(target("0: a-z a-z a-z a-z a-z a-z a-z*7 6: a-z*21"), "6");
  EXPECT_EQ(target("0: a-z a-z a-z a-z a-z a-z*6 a-z*7 6: a-z*21"), "7");
  EXPECT_EQ(target("0: a-z a-z a-z a-z a-z a-z a-z*18 6: a-z*21"), "base");
  EXPECT_EQ(target("0: a-c a-c a-c a-c a-c a-c a-c 6: a-c*5 d-z*21"), "base");

  const std::string steep =
      "a-z*0.05 a-z*0.1 a-z*0.2 a-z*0.4 a-z*0.8 a-z*1.6 a-z*3.2 a-z*6.4 a-z*13";
  EXPECT_EQ(target("0: " + steep + " 6: a-z*99"), "none");
  EXPECT_NE(target("0: " + steep + " a-z*26 6: a-z*99"), "none");
}

TEST_F(PolicyTest, ATierIsMergedInStepsAndAnotherPolicyFinishesIt) {
  VersionEdit edit;
  ModelGenerator random(1);
  for (uint64_t run = 0; run <= kLevel0CompactionRuns; ++run) {
    EntryModel rows;
    for (uint64_t key = 0; key < (run == 0 ? 5000 : 300); ++key)
      rows[std::to_string(random.Below(1'000'000))] = {{run + 1, random.Bytes(100)}};
    edit.runs[run == 0 ? RunId{kLastLevel} : RunId{0, Epoch{run}}].added = {MakeTable(rows)};
  }
  auto version = std::make_shared<const Version>(Version().RunsAfter(edit));
  const LiveTable* const base = version->TablesOf({kLastLevel}).front();
  int steps = 0;
  for (; const auto plan = CompactionPolicy().PickForShape(*version, sizes_, Always); ++steps) {
    ASSERT_LT(steps, 100);
    ExpectSafe(*plan, *version);
    EXPECT_GT(CompactionDebtBytes(*version, sizes_), 0);
    EXPECT_LE(plan->output_bytes, 3 * sizes_.table_bytes);
    version = After(*plan, version);
  }
  EXPECT_GT(steps, 3);
  EXPECT_EQ(version->level0().size(), 1);
  EXPECT_EQ(version->totals().trimmed_tables, 0);
  EXPECT_EQ(version->TablesOf({kLastLevel}).front(), base);
}

TEST_F(PolicyTest, AStepWidensOnlyWhereRunsInterleave) {
  const auto splits = [&](const std::string& script) {
    const auto version = MakeVersion(script);
    TargetSizes sizes = sizes_;
    sizes.sweep_step_tables = 3;
    const CompactionPlan plan =
        PlanSweepStep(*version, {version->level0().front()->id().epoch}, sizes);
    ExpectSafe(plan, *version);
    return plan.splits.size();
  };
  EXPECT_EQ(splits("0: a-z*0 6: a-f g-l m-r s-z"), 2);
  EXPECT_EQ(splits("0: a-f*0 6: a-f g-l m-r s-z"), 0);
  EXPECT_EQ(splits("0: a-z*0 g-l*9 6: a-f"), 0) << "g-l may move once a-z has lost its front";
}

TEST_F(PolicyTest, ReadsPayForASweepAndPayLessAtRest) {
  const auto version = MakeVersion("0: a-z a-z 6: a-z*9");
  const Sweep down{version->level0().front()->id().epoch};
  const auto price = TimeToRewrite(version->totals().keys, version->totals().bytes);
  for (const auto kind : {&ReadLoss::seeks, &ReadLoss::lookups}) {
    ReadLoss loss;
    loss.*kind = price / 8;
    EXPECT_EQ(SweepPaidFor(loss, *version, true), std::nullopt);
    loss.*kind = price / 2;
    EXPECT_EQ(SweepPaidFor(loss, *version, false), std::nullopt);
    EXPECT_EQ(SweepPaidFor(loss, *version, true), down);
    loss.*kind = price;
    EXPECT_EQ(SweepPaidFor(loss, *version, false), down);
    EXPECT_EQ(SweepPaidFor(loss, *MakeVersion("0: a-z"), true), std::nullopt);
  }
}

TEST_F(PolicyTest, ReadsFirstMakeLevel0OneRunIfThatIsTheBetterBuy) {
  const auto first_sweep = [&](const std::string& script) {
    const auto version = MakeVersion(script);
    std::optional<Sweep> sweep;
    for (ReadLoss loss; !sweep.has_value(); loss.seeks += std::chrono::microseconds(100))
      sweep = SweepPaidFor(loss, *version, false);
    return sweep->into.has_value() ? "in level 0" : "down";
  };
  EXPECT_STREQ(first_sweep("0: a-z a-z a-z a-z 6: a-z*1200"), "in level 0");
  EXPECT_STREQ(first_sweep("0: a-z a-z a-z a-z 6: a-z*4"), "down");
  EXPECT_STREQ(first_sweep("0: a-z 6: a-z*1200"), "down");
}

TEST_F(PolicyTest, WhatReadsPaidToMakeLevel0OneRunCountsTowardsTakingItDown) {
  const FamilySettings settings =
      FamilySettings().With({.write_buffer_size = kMinWriteBufferBytes}).value();
  const ColumnFamily family(FamilyContents::Empty({{}, "family", settings}, cache_->ledger()),
                            cache_->ledger());
  auto version = MakeVersion("0: a-z a-z a-z a-z 6: a-z*1200");
  const auto price = TimeToRewrite(version->totals().keys, version->totals().bytes);
  CompactionPolicy policy;
  for (;;) {
    family.state()->counts->events.Add(ReadEvent::kLevel0Seek, 1000);
    const auto plan = policy.Pick(family, *version, {}, Always);
    if (!plan.has_value()) continue;
    if (plan->output.id.level > 0) break;
    version = After(*plan, version);
  }
  EXPECT_EQ(version->level0().size(), 1);
  EXPECT_LT(ReadLoss::Of(family).seeks, price * 1.1);
}

TEST_F(PolicyTest, ALastFewKeysGoAlongWithTheStepBefore) {
  const auto end_of_step = [&](const std::string& script) {
    const auto version = MakeVersion(script);
    return PlanSweepStep(*version, {version->level0().front()->id().epoch}, sizes_).end;
  };
  EXPECT_GT(end_of_step("0: a-z*0 6: a-f"), "z");
  EXPECT_LT(end_of_step("0: a-z*0 6: a-f g-l"), "g");
}

TEST_F(PolicyTest, CompactionsConflictOnlyWhereTheirKeysAndLevelsMeet) {
  const auto version = MakeVersion("4: c-d 5: a-b e-f m-n 6: a-f k-l");
  const auto push = [&](int level, size_t table, int to) {
    return CompactionPlan{{{{level}, version->TablesOf({level}).subspan(table, 1)}}, {{to}}};
  };
  CompactionPlan running = push(5, 0, 6);
  running.output.tables = version->TablesOf({6}).first(1);
  TableReservations reservations;
  reservations.Reserve(running);
  EXPECT_TRUE(reservations.Conflicts(push(5, 0, 5))) << "the same table";
  EXPECT_TRUE(reservations.Conflicts(push(5, 1, 6))) << "into the range that is being written";
  EXPECT_TRUE(reservations.Conflicts(push(4, 0, 6))) << "it could overtake";
  EXPECT_FALSE(reservations.Conflicts(push(5, 1, 5)));
  EXPECT_FALSE(reservations.Conflicts(push(5, 2, 6)));
  reservations.Release(running);
  EXPECT_FALSE(reservations.Conflicts(push(5, 0, 6)));
}

TEST_F(PolicyTest, NothingMovesIntoAGapThatAJoinFills) {
  const auto version = MakeVersion("5: e-f x-z 6: a-b*0 k-l*0");
  const auto move = [&](size_t table) {
    return PlanPushDown(*version, {{5}, version->TablesOf({5}).subspan(table, 1)}, sizes_);
  };
  const CompactionPlan join = PlanJoin(*version, {{6}, version->TablesOf({6}).first(1)}, sizes_);
  const CompactionPlan into_gap = move(0);
  ASSERT_EQ(InWords(join), "merge a-b k-l into 6");
  ASSERT_EQ(InWords(into_gap), "move e-f into 6");
  TableReservations reservations;
  reservations.Reserve(join);
  EXPECT_TRUE(reservations.Conflicts(into_gap));
  EXPECT_FALSE(reservations.Conflicts(move(1)));
  reservations.Release(join);
  reservations.Reserve(into_gap);
  EXPECT_TRUE(reservations.Conflicts(join));
}

TEST_F(PolicyTest, MergesWithinLevel0ConflictOnlyWhereTheirRunsMeet) {
  const auto version = MakeVersion("0: a-z a-z a-z a-z");
  const auto merge = [&](size_t from, size_t into) {
    return CompactionPlan{{version->level0()[from]->slice()}, {version->level0()[into]->id()}};
  };
  const CompactionPlan running = merge(2, 3);
  TableReservations reservations;
  reservations.Reserve(running);
  EXPECT_FALSE(reservations.Conflicts(merge(0, 1)));
  EXPECT_TRUE(reservations.Conflicts(merge(1, 3)));
}

TEST_F(PolicyTest, PushesDownTheTableThatCostsLeast) {
  EXPECT_EQ(Pick("5: a-c*9 k-m*9 x-z*9 6: a-d*6 j-n y-z*4"), "merge k-m / j-n into 6");
}

TEST_F(PolicyTest, ARangeWidensOnTheWayDown) {
  const struct {
    std::string script;
    std::string lower;
    std::optional<std::string> upper;
    std::string plan;
  } cases[] = {
      {"", "", std::nullopt, "nothing"},
      {"0: a-z", "m", "m", "nothing"},
      {"0: a-c 6: x-z", "d", "x", "nothing"},
      {"0: c-d 3: a-b 6: x-z", "", std::nullopt, "merge c-d / a-b / x-z into 6"},
      {"0: e-h 3: b-e h-k 6: a-b k-m n-z", "f", "g", "merge e-h / b-e h-k / a-b k-m into 6"},
      {"0: a-b 6: a-m n-z", "k", "l", "merge a-m into 6"},  // what is newer may stay
  };
  for (const auto& [script, lower, upper, plan] : cases) {
    // With room for all of it in one step.
    EXPECT_EQ(InWords(FirstStep(MakeVersion(script), {lower, upper}, TargetSizes(64 << 20))), plan)
        << script;
  }
}

TEST_F(PolicyTest, EveryPlanIsSafeAndEveryTreeSettles) {
  for (uint64_t seed = 0; seed < 100 && !HasFailure(); ++seed) {
    ModelGenerator random(seed);
    std::shared_ptr<const Version> version = MakeVersion(RandomVersion(random));
    const std::string lower(1, static_cast<char>('a' + random.Below(26)));
    if (const auto plan = FirstStep(version, {lower, KeyAfter(lower)}, sizes_)) {
      SCOPED_TRACE(InWords(plan) + " in " + Describe(*version));
      ExpectSafe(*plan, *version);
    }
    CompactionPolicy policy;
    for (int step = 0; const auto plan = policy.PickForShape(*version, sizes_, Always); ++step) {
      SCOPED_TRACE(InWords(plan) + " in " + Describe(*version));
      ASSERT_LT(step, 500) << "seed " << seed;
      ExpectSafe(*plan, *version);
      version = After(*plan, version);
    }
    EXPECT_LT(version->level0().size(), kLevel0SlowdownRuns) << "seed " << seed;
    EXPECT_EQ(CompactionDebtBytes(*version, sizes_), 0) << "seed " << seed;
  }
}

TEST_F(PolicyTest, ARewriteThatFitsIsFoundBehindAnyNumberThatDoNot) {
  std::vector<TableRef> tables;
  for (char key = 'a'; key <= 'z'; ++key) {
    const std::string value(key == 'z' ? sizes_.table_bytes / 2 : sizes_.table_bytes, 'x');
    tables.push_back(MakeTable({{{key}, {{2, value}, {1, value}}}}));
  }
  const uint64_t room_bytes = tables.back()->size_bytes();
  const auto version = VersionOf(tables, {kLastLevel});
  const ColumnFamily family(FamilyContents::Empty({}, cache_->ledger()), cache_->ledger());
  const auto fits = [&](const CompactionPlan& plan) { return plan.output_bytes <= room_bytes; };

  CompactionPolicy policy;
  policy.NoteShortage();
  EXPECT_EQ(InWords(policy.Pick(family, *version, {kMaxSequence}, fits)), "merge z-z into 6");
}

TEST_F(PolicyTest, AFlushCountsOnTheFilterBitsThatADueMergeFrees) {
  const auto memtable = std::make_shared<Memtable>(kMinWriteBufferBytes);
  memtable->Add("m", {Sequence{1}, EntryKind::kValue, ""});
  const std::shared_ptr<const Memtable> memtables[] = {memtable};
  const auto bits = [&](const std::string& script) {
    return FilterForFlush({}, memtables, *MakeVersion(script), sizes_).bits_per_key;
  };
  // The filters of such small tables are rounded up to far more than the budget.
  EXPECT_EQ(bits("0: a-z a-z a-z"), 10);
  EXPECT_GT(bits("0: " + Due("a-z")), 11.5);
}

TEST_F(PolicyTest, AFlushBetweenStepsDoesNotThinTheFiltersOfTheRunBelow) {
  const auto version = MakeVersion("0: a-z b-y 6: a-c d-f g-i j-l m-o p-z");
  const auto slice = [&](size_t run) {
    return RunSlice{version->runs()[run]->id(), version->runs()[run]->tables()};
  };
  const CompactionPlan plan = {.inputs = {slice(1)}, .output = slice(2)};
  EXPECT_NEAR(FilterForCompaction({.bits_per_key = 10}, plan, *version).bits_per_key, 10, 1e-6);
}

}  // namespace
}  // namespace siftdb::test
