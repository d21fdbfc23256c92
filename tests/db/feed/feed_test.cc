// What the change feed tells, and how far back it reaches.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "tests/db/features/fixture.h"
#include "tests/support/feed_text.h"

namespace siftdb::test {
namespace {

class FeedTest : public FeatureTest {
 protected:
  void SetUp() override { ASSERT_OK(Reopen({.history_age = kForever})); }

  std::string Since(uint64_t number) { return ChangesSince(*db_, SequenceNumber{number}); }
};

TEST_F(FeedTest, TellsEveryCommitOnceAcrossFlushesAndReopenings) {
  ASSERT_OK_AND_ASSIGN(const auto follower, OpenAt("/db", {.read_only = true}));
  ASSERT_OK_AND_ASSIGN(ChangeFeed live, follower->Changes({}));
  const FamilyOptions counters = {.time_to_live = 5ms, .merge_operator = CounterOperator()};
  ASSERT_OK_AND_ASSIGN(const Family sums, db_->CreateFamily("sums", counters));
  WriteBatch batch;
  batch.Put("a", "1");
  batch.In(sums).Merge("n", "2");
  batch.DeleteRange("b", "c");
  ASSERT_OK(db_->Write(batch));
  std::string told = Drain(live);
  ASSERT_OK(db_->Put("u", "", {.skip_log = true}));
  ASSERT_OK(db_->Delete("a", {.sync = true}));
  ASSERT_OK(db_->Compact());
  ASSERT_OK(db_->DropFamily("sums"));
  ASSERT_OK(db_->Put("u", "", {.skip_log = true}));
  ASSERT_OK(Reopen());
  ASSERT_OK(Reopen());
  ASSERT_OK(db_->Put("z", "9"));

  const std::string first =
      "1 create sums\n4 put a 1, sums: merge n 2 until 1577836800005, delete_range b c\n";
  const std::string rest = "5 unlogged\n6 delete a\n7 drop sums\n8 unlogged\n9 put z 9\n";
  EXPECT_EQ(Since(0), first + rest);
  EXPECT_EQ(told, first);
  EXPECT_EQ(Drain(live), rest);
  EXPECT_EQ(Since(4), rest);
  EXPECT_EQ(Since(9), "");
  EXPECT_THAT(Since(10), testing::HasSubstr("OUT_OF_RANGE"));
}

TEST_F(FeedTest, TellsOfUnloggedWritesWithNothingAfterThem) {
  ASSERT_OK(db_->Put("u", "", {.skip_log = true}));
  EXPECT_EQ(Since(0), "1 unlogged\n");
}

TEST_F(FeedTest, TellsOfAnIngest) {
  const auto memory = std::make_shared<MemoryFileSystem>();
  ASSERT_OK_AND_ASSIGN(db_, DB::Open("/db", {.file_system = memory}));
  ASSERT_OK_AND_ASSIGN(TableWriter table, TableWriter::Create("/t", {.file_system = memory}));
  ASSERT_OK(table.Put("k", "v"));
  ASSERT_OK(table.Finish());
  SequenceNumber number{};
  ASSERT_OK(db_->Ingest({"/t", "/t"}, {.sequence = &number}));
  EXPECT_EQ(Since(0), "2 ingest default\n");
  EXPECT_EQ(number, SequenceNumber{2});
}

TEST_F(FeedTest, LargeValuesAreThereForAsLongAsTheirCommits) {
  const std::string large(70'000, 'v');
  for (const bool keeps_history : {true, false}) {
    ASSERT_OK(Recreate({.history_bytes = keeps_history ? 1 << 20 : 0}));
    ASSERT_OK_AND_ASSIGN(Family idle, db_->CreateFamily("idle"));
    ASSERT_OK(idle.Put("holds", "the log"));
    ASSERT_OK(db_->Put("k", large));
    EXPECT_EQ(Since(2), "3 put k " + large + "\n");
    ASSERT_OK(db_->Delete("k"));
    ASSERT_OK(db_->OpenFamily(kDefaultFamily).value().Compact());
    EXPECT_EQ(CountFiles(".blob"), 0);
    EXPECT_THAT(Since(2),
                testing::EndsWith(keeps_history ? large + "\n4 delete k\n" : "left is 4"));
  }
}

TEST_F(FeedTest, TheOldestNumberIsNeverInsideABatch) {
  ASSERT_OK(Recreate());
  ASSERT_OK_AND_ASSIGN(Family pages, db_->CreateFamily("pages"));
  WriteBatch batch;
  batch.In(pages).Put("k", std::string(5000, 'v'));
  batch.Put("holds", "the log");
  ASSERT_OK(db_->Write(batch));
  ASSERT_OK(pages.Flush());
  EXPECT_EQ(db_->OldestSequence().value(), SequenceNumber{3});
}

TEST_F(FeedTest, HistoryIsBoundedBySizeAndTheErrorGivesTheOldestNumber) {
  ASSERT_OK(Recreate({.history_bytes = 50'000}));
  ASSERT_OK_AND_ASSIGN(ChangeFeed slow, db_->Changes({}));
  for (int round = 0; round < 10; ++round) {
    ASSERT_OK(Fill(0, 150));
    ASSERT_OK(round % 2 == 0 ? db_->Flush() : Reopen());
  }
  EXPECT_THAT(BytesOnDisk(".wal"), testing::AllOf(testing::Ge(50'000), testing::Le(75'000)));
  EXPECT_EQ(db_->OldestSequence().value(), SequenceNumber{1050});
  EXPECT_THAT(Since(1049), testing::EndsWith("the oldest number left is 1050"));
  EXPECT_THAT(Since(1050), testing::StartsWith("1051 put"));
  EXPECT_TRUE(HasCode(slow.Next(), Code::kFailedPrecondition, "closed"));

  ASSERT_OK_AND_ASSIGN(slow, db_->Changes(db_->LastSequence()));
  for (int round = 0; round < 5; ++round) {
    ASSERT_OK(Fill(0, 150));
    ASSERT_OK(db_->Flush());
  }
  EXPECT_TRUE(HasCode(slow.Next(), Code::kOutOfRange, "the oldest number left is 1800"));
  ASSERT_OK(Reopen({.history_bytes = 0}));
  EXPECT_EQ(CountFiles(".wal"), 2);
}

TEST_F(FeedTest, HistoryIsBoundedByAge) {
  ASSERT_OK(Recreate({.history_age = 100ms}));
  for (const char* key : {"a", "b"}) {
    ASSERT_OK(db_->Put(key, ""));
    ASSERT_OK(db_->Flush());
    clock_.Advance(50ms);
  }
  EXPECT_EQ(Since(0), "1 put a \n2 put b \n");
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_EQ(db_->OldestSequence().value(), SequenceNumber{1});
  EXPECT_EQ(CountFiles(".wal"), 3);
  EXPECT_TRUE(HasCode(Reopen({.history_age = -1ms}), Code::kInvalidArgument, "history_age"));
}

TEST_F(FeedTest, DamageToAKeptLogIsNeverSkipped) {
  ASSERT_OK(db_->Put("a", "1"));
  ASSERT_OK(db_->Put("b", "2"));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(db_->Put("c", "3"));
  const auto files = files_.Files();
  const auto& [path, whole] = *std::ranges::find_if(
      files, [](const auto& file) { return file.first.extension() == ".wal"; });
  for (size_t at = internal::kWalHeaderBytes; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, at)}) {
      files_.WriteFile(path, damaged);
      EXPECT_THAT(Since(0),
                  testing::ContainsRegex("^(1 put a 1\n)?DATA_LOSS.*" + path.filename().string()));
    }
  }
}

using FeedThreadsTest = SimulatedFixture;

TEST_F(FeedThreadsTest, WaitsForRacingWritersAndKeepsTheirCommitsApart) {
  ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes, .history_age = kForever}));
  ASSERT_OK_AND_ASSIGN(ChangeFeed feed, db_->Changes({}));
  EXPECT_FALSE(feed.Next(2ms).value().has_value());
  std::vector<std::jthread> writers;
  for (const char* name : {"a", "b", "c", "d"}) {
    writers.emplace_back([&, name] {
      for (int i = 0; i < 500; ++i) {
        WriteBatch batch;
        batch.Put(name, std::to_string(i));
        batch.Put(NumberedKey(i), std::string(300, 'v'));
        EXPECT_OK(db_->Write(batch, {.sync = i % 3 > 0}));
      }
    });
  }
  std::map<std::string, int> counts;
  for (uint64_t commit = 1; commit <= 2000; ++commit) {
    const FeedEvent event = feed.Next(kForever).value().value();
    ASSERT_EQ(event.sequence, SequenceNumber{2 * commit});
    ASSERT_GE(db_->LastSequence(), event.sequence);
    ASSERT_EQ(event.mutations.size(), 2);
    ASSERT_EQ(event.mutations[0].value,
              std::to_string(counts[std::string(event.mutations[0].key)]++));
  }
}

}  // namespace
}  // namespace siftdb::test
