#include "db/compaction/level_picker.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "tests/db/version/tree_fixture.h"

namespace siftdb::test {
namespace {

using namespace internal;

class PickerTest : public TreeFixture {
 protected:
  // As in "merge c-k / a-f h-p into 6", with a stroke between runs.
  static std::string InWords(const std::optional<CompactionPlan>& plan) {
    if (!plan.has_value()) return "nothing";
    std::string runs;
    for (const std::vector<TableRef>& run : plan->runs) {
      if (!run.empty()) runs += (runs.empty() ? "" : " / ") + Describe(run);
    }
    return (plan->action == CompactionAction::kMove ? "move " : "merge ") + runs + " into " +
           std::to_string(plan->output_level);
  }

  std::string Pick(const std::string& script) {
    return InWords(PickCompaction(*MakeVersion(script), sizes_));
  }

  // Just enough copies of a table to make level 0 due.
  static std::string Due(const std::string& table, const std::string& separator = " ") {
    std::string text = table;
    for (size_t count = 1; count < kLevel0CompactionRuns; ++count) text += separator + table;
    return text;
  }

  // Whatever the policy, a plan must keep newer entries above older ones and each level a run.
  static void ExpectSafe(const CompactionPlan& plan, const Version& version) {
    const std::vector<TableRef> inputs = plan.tables();
    std::vector<TableRef> passed;  // the inputs that are newer than the table in hand
    for (int level = 0; level < kLevelCount; ++level) {
      for (const TableRef& table : version.levels()[level]) {
        if (std::ranges::count(inputs, table) > 0) {
          EXPECT_LE(level, plan.output_level);
          passed.push_back(table);
          continue;
        }
        if (level > plan.output_level || (plan.output_level == 0 && passed == inputs)) continue;
        for (const TableRef& input : passed) {
          EXPECT_FALSE(input->range().Overlaps(table->range()))
              << "sinks below " << Describe({&table, 1});
        }
        if (level > 0 && level == plan.output_level && plan.action != CompactionAction::kMove) {
          EXPECT_FALSE(TotalRange(inputs).Overlaps(table->range()))
              << "straddles " << Describe({&table, 1});
        }
      }
    }
    EXPECT_EQ(passed, inputs) << "the inputs are not newest first";
    SortByKey(passed);
    EXPECT_TRUE(plan.action != CompactionAction::kMove || IsRun(passed));
  }

  // The version after a plan, with one table standing for the output of a merge.
  std::shared_ptr<const Version> After(const CompactionPlan& plan, const Version& version) {
    VersionEdit edit = {plan.tables(), plan.tables(), plan.output_level};
    if (plan.action != CompactionAction::kMove) {
      const KeyRange range = TotalRange(edit.removed);
      edit.added = {MakeTable(
          {{std::string(range.smallest), {{1, std::string(TotalBytes(edit.removed) / 2, 'x')}}},
           {std::string(range.largest), {{1, ""}}}})};
    }
    return std::make_shared<Version>(edit.AppliedTo(version.levels()));
  }
};

TEST_F(PickerTest, LeavesASettledTreeAlone) {
  for (const char* script :
       {"", "0: a-z", "6: a-f*9 g-z*9", "0: a-z 6: a-z", "5: c-d 6: a-z*200"}) {
    EXPECT_EQ(Pick(script), "nothing") << script;
    EXPECT_EQ(CompactionDebtBytes(*MakeVersion(script), sizes_), 0) << script;
  }
}

TEST_F(PickerTest, MergesLevel0WithOnlyWhatItOverlaps) {
  const std::string script = "0: " + Due("f-k") + " 6: a-c d-f k-m p-z";
  EXPECT_EQ(Pick(script), "merge " + Due("f-k", " / ") + " / d-f k-m into 6");
  EXPECT_GT(CompactionDebtBytes(*MakeVersion(script), sizes_), 0);
}

TEST_F(PickerTest, DoesNotRewriteALevelForTinyTables) {
  EXPECT_EQ(Pick("0: " + Due("a-z*0") + " b-y 6: a-z*9"), "merge " + Due("a-z", " / ") + " into 0");
}

TEST_F(PickerTest, MovesTablesThatOverlapNothingUnlessTheyAreTiny) {
  EXPECT_EQ(Pick("1: g-h 6: a-c x-z"), "move g-h into 6");
  EXPECT_EQ(Pick("1: g-h*0 6: a-c x-z"), "merge g-h into 6");
  EXPECT_EQ(Pick("1: c-h 6: a-c x-z"), "merge c-h / a-c into 6");
}

TEST_F(PickerTest, PushesDownTheTableThatCostsLeast) {
  EXPECT_EQ(Pick("5: a-c*9 k-m*9 x-z*9 6: a-d*6 j-n y-z*4"), "merge k-m / j-n into 6");
}

TEST_F(PickerTest, ARangeWidensOnTheWayDown) {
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
    EXPECT_EQ(InWords(PlanRangeCompaction(*MakeVersion(script), {lower, upper})), plan) << script;
  }
}

TEST_F(PickerTest, EveryPlanIsSafeAndEveryTreeSettles) {
  for (uint64_t seed = 0; seed < 100 && !HasFailure(); ++seed) {
    ModelGenerator random(seed);
    std::shared_ptr<const Version> version = MakeVersion(RandomTree(random));
    const std::string lower(1, static_cast<char>('a' + random.Below(26)));
    if (const auto plan = PlanRangeCompaction(*version, {lower, KeyAfter(lower)})) {
      SCOPED_TRACE(InWords(plan) + " in " + Describe(*version));
      ExpectSafe(*plan, *version);
    }
    for (int step = 0; const auto plan = PickCompaction(*version, sizes_); ++step) {
      SCOPED_TRACE(InWords(plan) + " in " + Describe(*version));
      ASSERT_LT(step, 500) << "seed " << seed;
      ExpectSafe(*plan, *version);
      version = After(*plan, *version);
    }
    EXPECT_LT(version->levels()[0].size(), kLevel0SlowdownRuns) << "seed " << seed;
    EXPECT_EQ(CompactionDebtBytes(*version, sizes_), 0) << "seed " << seed;
  }
}

}  // namespace
}  // namespace siftdb::test
