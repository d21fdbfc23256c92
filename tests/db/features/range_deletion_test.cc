// What `DeleteRange` hides, and what it costs.

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

using RangeDeletionTest = FeatureTest;

TEST_F(RangeDeletionTest, HidesEarlierKeysFromTheLowerBoundToBeforeTheUpper) {
  WriteBatch batch;
  for (const char* key : {"a", "b", "c", "d"}) batch.Put(key, "old");
  batch.DeleteRange("b", "d");
  batch.Put("c", "new");
  batch.DeleteRange("a", "a");
  ASSERT_OK(db_->Write(batch));
  EXPECT_EQ(Listing(*db_), "a=old c=new d=old");
  ASSERT_OK(ReopenFrom(files_.AfterKill()));
  EXPECT_EQ(Listing(*db_), "a=old c=new d=old");
  EXPECT_TRUE(db_->PutIfAbsent("b", "").value());
}

TEST_F(RangeDeletionTest, BadBoundsRefuseTheWholeWrite) {
  const std::string too_long(kMaxKeyBytes + 1, 'z');
  EXPECT_TRUE(HasCode(db_->DeleteRange("b", "a"), Code::kInvalidArgument));
  EXPECT_TRUE(HasCode(db_->DeleteRange(too_long, "{"), Code::kInvalidArgument));
  EXPECT_TRUE(HasCode(db_->DeleteRange("a", too_long + "z"), Code::kInvalidArgument));
  WriteBatch batch;
  batch.Put("k", "v");
  batch.DeleteRange("b", "a");
  EXPECT_TRUE(HasCode(db_->Write(batch), Code::kInvalidArgument));
  EXPECT_EQ(Listing(*db_), "");
}

TEST_F(RangeDeletionTest, WritingOneReadsNothingAndLogsOnlyItsBounds) {
  ASSERT_OK(Fill(0, 5000));
  ASSERT_OK(db_->Flush());
  const uint64_t reads = files_.counts().reads;
  const uint64_t logged = db_->GetStats().log_bytes_written;
  ASSERT_OK(db_->DeleteRange(NumberedKey(0), NumberedKey(5000)));
  EXPECT_EQ(files_.counts().reads, reads);
  EXPECT_LT(db_->GetStats().log_bytes_written - logged, 100);
  EXPECT_EQ(Listing(*db_), "");
}

// The newer table's filters say no to the deleted key and its prefix.
TEST_F(RangeDeletionTest, AFiltersNoDoesNotSkipIt) {
  ASSERT_OK(Reopen({.filter_bits_per_key = 30, .prefix_length = 1}));
  ASSERT_OK(db_->Put("m", "deleted"));
  ASSERT_OK(db_->Flush());
  const Snapshot before = db_->GetSnapshot();
  ASSERT_OK(Store("a", ""));
  ASSERT_OK(Store("z", ""));
  ASSERT_OK(db_->DeleteRange("b", "y"));
  ASSERT_OK(db_->Flush());
  EXPECT_OK(CheckLookup(*db_, model_, "m"));
  EXPECT_OK(CheckMultiGet(*db_, model_, std::vector<std::string>{"m"}));
  EXPECT_EQ(Listing(*db_, {.prefix = "m"}), "");
  EXPECT_EQ(Listing(*db_, {.snapshot = &before}), "m=deleted");
}

TEST_F(RangeDeletionTest, CoveredTablesAreDroppedUnread) {
  ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes}));
  ASSERT_OK(Fill(0, 10'000));
  ASSERT_OK(db_->Compact());
  const Stats before = db_->GetStats();
  ASSERT_GT(before.tables, 20);

  std::set<std::filesystem::path> tables_read;
  files_.Observe([&, old = files_.Files()](const Io& io) {
    if (IsTableRead(io) && old.contains(io.path)) tables_read.insert(io.path);
  });
  ASSERT_OK(db_->DeleteRange(NumberedKey(100), NumberedKey(9900)));
  ASSERT_OK(db_->WaitForCompactions());
  files_.Observe(nullptr);

  EXPECT_LE(tables_read.size(), 2);  // those that the bounds cut
  EXPECT_LT(BytesOnDisk(".sst"), before.table_bytes / 10);
  model_.erase(model_.find(NumberedKey(100)), model_.find(NumberedKey(9900)));
  EXPECT_OK(MatchesModel());
}

TEST_F(RangeDeletionTest, ASnapshotKeepsCoveredTablesUntilItIsReleased) {
  ASSERT_OK(Fill(0, 2000));
  ASSERT_OK(db_->Flush());
  Snapshot snapshot = db_->GetSnapshot();
  ASSERT_OK(db_->DeleteRange("a", "z"));
  ASSERT_OK(Settle());
  EXPECT_EQ(db_->GetStats().range_deletions, 1);
  EXPECT_OK(CheckContents(*db_, model_, {.snapshot = &snapshot}));

  snapshot = {};
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_EQ(db_->GetStats().range_deletions, 0);
  EXPECT_EQ(CountFiles(".sst"), 0);
}

TEST_F(RangeDeletionTest, ASeekDoesNotReadThroughACoveredTable) {
  ASSERT_OK(Fill(0, 5000));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(db_->DeleteRange(NumberedKey(1), NumberedKey(4999)));
  model_.erase(model_.find(NumberedKey(1)), model_.find(NumberedKey(4999)));
  CheckedIterator iterator(*db_, model_, {});
  EXPECT_OK(iterator.Seek(NumberedKey(1)));
  EXPECT_OK(iterator.Prev());
  EXPECT_LT(db_->GetStats().data_block_reads, 10);
}

TEST_F(RangeDeletionTest, ASeekStopsAtANewerTableAmongCoveredOnes) {
  ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes}));
  ASSERT_OK(Fill(0, 3000));
  ASSERT_OK(db_->Compact());
  const Snapshot keeps_the_tables = db_->GetSnapshot();
  ASSERT_OK(db_->DeleteRange("a", "z"));
  ASSERT_OK(db_->Put(NumberedKey(1500), "new"));
  ASSERT_OK(db_->Compact(NumberedKey(1500), NumberedKey(1501)));
  ASSERT_EQ(db_->GetStats().sorted_runs, 1);
  // Backwards first, or the forward scan would leave it a span to leap over.
  EXPECT_OK(CheckedIterator(*db_, {{NumberedKey(1500), "new"}}, {}).SeekToLast());
  EXPECT_EQ(Listing(*db_), NumberedKey(1500) + "=new");
}

TEST_F(RangeDeletionTest, ThousandsLiveAtOnceAndGoWithWhatTheyHide) {
  constexpr uint64_t kRanges = 2000;
  ASSERT_OK(Fill(0, 3 * kRanges));
  ASSERT_OK(db_->Flush());
  for (uint64_t i = 0; i < kRanges; ++i) {
    const uint64_t first = 3 * (i * 7 % kRanges);
    ASSERT_OK(db_->DeleteRange(NumberedKey(first), NumberedKey(first + 1)));
    model_.erase(NumberedKey(first));
  }
  EXPECT_EQ(db_->GetStats().range_deletions, kRanges);
  EXPECT_OK(MatchesModel());
  ASSERT_OK(Reopen());
  EXPECT_OK(MatchesModel());
  ASSERT_OK(db_->Compact());
  EXPECT_EQ(db_->GetStats().range_deletions, 0);
  EXPECT_EQ(CountFiles(".sst"), 1);
  EXPECT_OK(MatchesModel());
}

TEST_F(RangeDeletionTest, ASmallFlushDoesNotWriteTheEarlierOnesAgain) {
  constexpr uint64_t kRanges = 1000;
  ASSERT_OK(Fill(0, 30 * kRanges));
  ASSERT_OK(db_->Flush());
  const auto erase = [&](uint64_t range) {
    model_.erase(NumberedKey(30 * range));
    return db_->DeleteRange(NumberedKey(30 * range), NumberedKey(30 * range + 1));
  };
  const auto flushed_by = [&](uint64_t first, uint64_t end) {
    const uint64_t before = db_->GetStats().flush_bytes_written;
    for (uint64_t range = first; range < end; ++range) EXPECT_OK(erase(range));
    EXPECT_OK(db_->Flush());
    return db_->GetStats().flush_bytes_written - before;
  };
  const uint64_t large = flushed_by(0, 800);
  ASSERT_OK_AND_ASSIGN(const auto follower, OpenAt("/db", {.read_only = true}));
  uint64_t small = 0;
  for (uint64_t range = 800; range < 900; ++range) small += flushed_by(range, range + 1);
  EXPECT_LT(small / 100, large / 8);
  EXPECT_EQ(db_->GetStats().range_deletions, 900);
  EXPECT_LE(CountFiles(".sst"), 5);

  const std::string listing = Listing(*db_);
  ASSERT_OK(follower->Refresh());
  EXPECT_TRUE(Listing(*follower) == listing);
  ASSERT_OK(db_->Checkpoint("/copy"));
  EXPECT_TRUE(Listing(*OpenAt("/copy", {}).value()) == listing);
  ASSERT_OK(Reopen());
  EXPECT_OK(MatchesModel());
  const uint64_t files_in_copy = CountFiles(".sst") / 2;
  ASSERT_OK(db_->Compact());
  EXPECT_EQ(CountFiles(".sst") - files_in_copy, 1);
  EXPECT_OK(MatchesModel());
}

}  // namespace
}  // namespace siftdb::test
