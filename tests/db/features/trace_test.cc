// `ReadOptions::trace`.

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

class TraceTest : public FeatureTest {
 protected:
  // As in "memtable: filter said no, 0: found".
  std::string PathTo(std::string_view key, ReadOptions options = {}) {
    options.trace = &trace_;
    db_->Get(key, options).IgnoreError();
    return absl::StrJoin(trace_.steps, ", ", [](std::string* out, const TraceStep& step) {
      absl::StrAppend(out, step.level ? absl::StrCat(*step.level) : "memtable", ": ",
                      std::string(ToString(step.outcome)));
    });
  }

  absl::Status FlushKeys(std::initializer_list<const char*> keys) {
    for (const char* key : keys) SIFTDB_RETURN_IF_ERROR(db_->Put(key, "value"));
    return db_->Flush();
  }

  ReadTrace trace_;
};

TEST_F(TraceTest, HasAStepForEachRunDownToTheAnswer) {
  ASSERT_OK(FlushKeys({"b", "m", "x"}));
  ASSERT_OK(db_->Compact());
  ASSERT_OK(FlushKeys({"a", "n"}));
  ASSERT_OK(FlushKeys({"y", "z"}));
  const std::string above = "memtable: filter said no, 0: out of range, ";
  EXPECT_EQ(PathTo("m"), above + "0: filter said no, 6: found");
  EXPECT_EQ(PathTo("m", {.use_filters = false}), above + "0: absent, 6: found");
  EXPECT_EQ(PathTo("a"), above + "0: found");
  EXPECT_EQ(PathTo("aa"), above + "0: filter said no, 6: out of range");
  EXPECT_TRUE(trace_.steps[1].file.ends_with(".sst"));
  EXPECT_NE(trace_.steps[1].file, trace_.steps[2].file);
}

TEST_F(TraceTest, SaysWhyAKeyIsGone) {
  ASSERT_OK(Recreate({.merge_operator = AppendOperator(",")}));
  ASSERT_OK(FlushKeys({"deleted", "expired", "merged", "ranged"}));
  const Snapshot before = db_->GetSnapshot();
  ASSERT_OK(db_->Delete("deleted"));
  ASSERT_OK(db_->Put("expired", "", {.time_to_live = 1ms}));
  ASSERT_OK(db_->Merge("merged", "more"));
  ASSERT_OK(db_->DeleteRange("r", "s"));
  clock_.Advance(1ms);
  EXPECT_EQ(PathTo("deleted"), "memtable: deleted");
  EXPECT_EQ(PathTo("expired"), "memtable: expired");
  EXPECT_EQ(PathTo("merged"), "memtable: merge operands, 0: found");
  EXPECT_EQ(PathTo("ranged"), "memtable: filter said no, 0: deleted by a range");
  EXPECT_EQ(PathTo("deleted", {.snapshot = &before}), "memtable: too new, 0: found");
}

TEST_F(TraceTest, TellsTheCacheFromTheFile) {
  ASSERT_OK(FlushKeys({"a"}));
  for (const bool is_cached : {false, true}) {
    PathTo("a");
    EXPECT_EQ(trace_.steps.back().blocks_read, 1);
    EXPECT_EQ(trace_.steps.back().cache_hit, is_cached);
    EXPECT_EQ(trace_.steps.back().bytes_read == 0, is_cached);
  }
}

TEST_F(TraceTest, AddsUpToTheStatsAndChangesNoAnswer) {
  ASSERT_OK(Recreate({.write_buffer_size = 64 << 10, .filter_bits_per_key = 2}));
  ASSERT_OK(Fill(0, 3000, 2));
  ASSERT_OK(Settle());
  Stats traced;
  for (const auto& [key, value] : model_) {
    EXPECT_EQ(db_->Get(key, {.trace = &trace_}).value(), value);
    for (const bool is_present : {true, false}) {
      if (!is_present) {
        EXPECT_FALSE(db_->Contains(key + "?", {.trace = &trace_}).value());
      }
      for (const TraceStep& step : trace_.steps) {
        if (!step.level) continue;
        traced.filter_negatives += step.outcome == TraceOutcome::kFilterSaidNo ? 1 : 0;
        traced.filter_false_positives += step.outcome == TraceOutcome::kFalsePositive ? 1 : 0;
        traced.data_block_reads += step.blocks_read;
      }
    }
  }
  const Stats stats = db_->GetStats();
  EXPECT_GT(traced.filter_false_positives, 0);
  EXPECT_EQ(traced.filter_false_positives, stats.filter_false_positives);
  EXPECT_EQ(traced.filter_negatives, stats.filter_negatives);
  EXPECT_EQ(traced.data_block_reads, stats.data_block_reads);
}

}  // namespace
}  // namespace siftdb::test
