// Times to live, under a clock that the test moves.

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "db/api/open.h"
#include "tests/db/features/fixture.h"
#include "tests/support/holding_executor.h"

namespace siftdb::test {
namespace {

using ExpiryTest = FeatureTest;

TEST_F(ExpiryTest, AKeyGoesExactlyAtItsDeadlineAndUncoversNothing) {
  ASSERT_OK(db_->Put("k", "older"));
  ASSERT_OK(db_->Compact());
  ASSERT_OK(db_->Put("k", "brief", {.time_to_live = 10ms}));
  clock_.Advance(9ms);
  EXPECT_EQ(Listing(*db_), "k=brief");
  clock_.Advance(1ms);
  EXPECT_OK(CheckLookup(*db_, {}, "k"));
  ASSERT_OK(db_->Flush());
  EXPECT_OK(CheckLookup(*db_, {}, "k"));
  EXPECT_EQ(Listing(*db_), "");
  EXPECT_TRUE(db_->PutIfAbsent("k", "again").value());
}

TEST_F(ExpiryTest, AWritesOwnTimeOverridesEachFamilys) {
  ASSERT_OK_AND_ASSIGN(Family cache, db_->CreateFamily("cache", {.time_to_live = 10ms}));
  WriteBatch batch;
  batch.Put("plain", "");
  batch.In(cache).Put("plain", "");
  ASSERT_OK(db_->Write(batch));
  ASSERT_OK(cache.Put("longer", "", {.time_to_live = 20ms}));
  ASSERT_OK(cache.Put("forever", "", {.time_to_live = kForever}));
  ASSERT_OK(cache.Put("nearly", "", {.time_to_live = kForever - 1ms}));
  clock_.Advance(10ms);
  EXPECT_EQ(Listing(*db_), "plain=");
  EXPECT_EQ(Listing(cache), "forever= longer= nearly=");
  clock_.Advance(std::chrono::years(1000));
  EXPECT_EQ(Listing(cache), "forever= nearly=");
}

TEST_F(ExpiryTest, ATimeToLiveIsAboveZero) {
  for (const std::chrono::milliseconds life : {0ms, -1ms}) {
    EXPECT_TRUE(HasCode(db_->Put("k", "", {.time_to_live = life}), Code::kInvalidArgument));
    EXPECT_TRUE(HasCode(db_->PutIfAbsent("k", "", {.time_to_live = life}), Code::kInvalidArgument));
    EXPECT_TRUE(HasCode(OpenAt("/new", {.time_to_live = life}), Code::kInvalidArgument));
  }
}

TEST_F(ExpiryTest, ADeadlineThatIsWrittenIsReadBack) {
  ASSERT_OK(Reopen({.time_to_live = 1ms}));
  const Deadline soon = clock_.WallNow() + 10ms;
  const Deadline far = Deadline::max() - 1ms;
  WriteBatch batch;
  batch.Put("a", "");
  ASSERT_OK(db_->Write(batch, {.deadline = soon}));
  ASSERT_OK(db_->Put("b", "", {.deadline = Deadline::max()}));
  ASSERT_OK(db_->Put("c", "", {.deadline = far}));
  for (int pass = 0; pass < 2; ++pass) {
    Iterator keys = db_->NewIterator();
    std::vector<std::optional<Deadline>> deadlines;
    for (keys.SeekToLast(); keys.Valid(); keys.Prev()) deadlines.push_back(keys.deadline());
    EXPECT_TRUE(deadlines == (std::vector<std::optional<Deadline>>{far, std::nullopt, soon}));
    EXPECT_FALSE(keys.deadline().has_value());
    ASSERT_OK(db_->Compact());
  }
  clock_.Advance(10ms);
  EXPECT_EQ(Listing(*db_), "b= c=");
  EXPECT_TRUE(
      HasCode(db_->Put("d", "", {.time_to_live = 1ms, .deadline = far}), Code::kInvalidArgument));
}

TEST_F(ExpiryTest, ADeadlineThatHasPassedDeletes) {
  for (const Deadline past : {clock_.WallNow(), Deadline(), Deadline::min()}) {
    ASSERT_OK(db_->Put("k", "older"));
    ASSERT_OK(db_->Compact());
    ASSERT_OK(db_->Put("k", "late", {.deadline = past}));
    EXPECT_EQ(Listing(*db_), "");
    ASSERT_OK(db_->Flush());
    ASSERT_OK(Reopen({}));
    EXPECT_EQ(Listing(*db_), "");
  }
}

TEST_F(ExpiryTest, AMergedValueExpiresWithItsFirstPart) {
  ASSERT_OK(Reopen({.merge_operator = AppendOperator("")}));
  const Deadline soon = clock_.WallNow() + 10ms;
  ASSERT_OK(db_->Put("parts", "a", {.deadline = soon}));
  ASSERT_OK(db_->Merge("parts", "b"));
  ASSERT_OK(db_->Put("whole", "a"));
  ASSERT_OK(db_->Merge("whole", "b", {.deadline = soon}));
  Iterator keys = db_->NewIterator();
  for (const auto [key, value] : keys) {
    EXPECT_TRUE(keys.deadline() == soon) << key;
    EXPECT_EQ(keys.expires_in_parts(), key == "parts");
  }
  EXPECT_EQ(Listing(*db_), "parts=ab whole=ab");
  clock_.Advance(10ms);
  EXPECT_EQ(Listing(*db_), "parts=b");
}

TEST_F(ExpiryTest, DeadlinesStayPutAcrossReopeningsAndNewSettings) {
  ASSERT_OK(Reopen({.time_to_live = 10ms}));
  ASSERT_OK(db_->Put("flushed", ""));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(db_->Put("logged", ""));
  clock_.Advance(9ms);
  ASSERT_OK(ReopenFrom(files_.AfterKill()));
  EXPECT_EQ(Listing(*db_), "flushed= logged=");
  clock_.Advance(1ms);
  EXPECT_EQ(Listing(*db_), "");
}

TEST_F(ExpiryTest, SnapshotsAndIteratorsFixTheirTime) {
  ASSERT_OK(db_->Put("a", "", {.time_to_live = 10ms}));
  ASSERT_OK(db_->Put("b", "", {.time_to_live = 20ms}));
  const Snapshot early = db_->GetSnapshot();
  Iterator iterator = db_->NewIterator();
  clock_.Advance(10ms);
  const Snapshot late = db_->GetSnapshot();
  clock_.Advance(10ms);
  ASSERT_OK(db_->Compact());
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_EQ(Listing(*db_), "");
  EXPECT_EQ(Listing(*db_, {.snapshot = &late}), "b=");
  EXPECT_EQ(Listing(*db_, {.snapshot = &early}), "a= b=");
  EXPECT_EQ(std::ranges::distance(iterator), 2);
}

TEST_F(ExpiryTest, MergesGiveTheSameAnswersWheneverACompactionRuns) {
  const std::array<std::string, 4> answers = {"k=abcde", "k=bcde", "k=de", "k=de"};
  for (size_t compaction_time = 0; compaction_time < answers.size(); ++compaction_time) {
    ASSERT_OK(Recreate({.merge_operator = AppendOperator()}));
    ASSERT_OK(db_->Put("k", "a", {.time_to_live = 1ms}));
    ASSERT_OK(db_->Merge("k", "b", {.time_to_live = 3ms}));
    ASSERT_OK(db_->Merge("k", "c", {.time_to_live = 2ms}));
    ASSERT_OK(db_->Merge("k", "d", {.time_to_live = 4ms}));
    ASSERT_OK(db_->Merge("k", "e"));
    for (size_t time = 0; time < answers.size(); ++time) {
      if (time == compaction_time) {
        ASSERT_OK(db_->Compact());
      }
      EXPECT_EQ(Listing(*db_), answers[time]) << "compacted at " << compaction_time;
      clock_.Advance(1ms);
    }
    EXPECT_EQ(Listing(*db_), "k=e");
  }
}

TEST_F(ExpiryTest, SpaceComesBackWithoutNewWrites) {
  for (const size_t write_buffer_size : {Options().write_buffer_size.get(), kMinWriteBufferBytes}) {
    ASSERT_OK(Recreate({.write_buffer_size = write_buffer_size, .time_to_live = 10ms}));
    ASSERT_OK(Fill(0, 5000));
    ASSERT_OK(db_->Put(NumberedKey(2500), "stays", {.time_to_live = kForever}));
    ASSERT_OK(Settle());
    const uint64_t full = BytesOnDisk(".sst");
    clock_.Advance(10ms);
    ASSERT_OK(db_->WaitForCompactions());
    EXPECT_LT(BytesOnDisk(".sst"), full / 10);
    EXPECT_EQ(Listing(*db_), NumberedKey(2500) + "=stays");
  }
}

TEST_F(ExpiryTest, SpaceComesBackWithNoCallAtAll) {
  const auto timer = std::make_shared<HoldingExecutor>();
  db_.reset();
  ASSERT_OK_AND_ASSIGN(
      db_, internal::OpenDatabase("/db", {.time_to_live = 10ms}, {&files_, &clock_, timer}));
  ASSERT_OK(Fill(0, 100));
  ASSERT_OK(Settle());
  clock_.Advance(10ms);
  EXPECT_EQ(CountFiles(".sst"), 1);
  timer->RunChore();
  EXPECT_EQ(CountFiles(".sst"), 0);
}

TEST_F(ExpiryTest, ExpiredKeysInAWriteBufferGiveBackItsMemoryAndItsLog) {
  ASSERT_OK(Reopen({.time_to_live = 10ms}));
  ASSERT_OK(Fill(0, 20'000));
  const uint64_t memory = db_->GetStats().memtable_bytes;
  const uint64_t disk = files_.UsedBytes();
  clock_.Advance(10ms);
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_LT(db_->GetStats().memtable_bytes, memory / 2);
  EXPECT_LT(files_.UsedBytes(), disk / 10);
}

}  // namespace
}  // namespace siftdb::test
