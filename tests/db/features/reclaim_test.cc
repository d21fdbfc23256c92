// Dead keys give back their space, and do not slow readers, with no call to `Compact`.

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

class ReclaimTest : public FeatureTest {
 protected:
  enum class Order { kAscending, kDescending, kShuffled };

  absl::Status DeleteEveryKey(Order order) {
    std::vector<std::string> keys;
    for (const auto& [key, value] : model_) keys.push_back(key);
    if (order == Order::kDescending) std::ranges::reverse(keys);
    if (order == Order::kShuffled) std::ranges::shuffle(keys, std::mt19937(1));
    for (const std::string& key : keys) SIFTDB_RETURN_IF_ERROR(db_->Delete(key));
    return absl::OkStatus();
  }

  // Pops keys from one end and pushes as many at the other. Returns the keys stepped over and the
  // blocks read.
  absl::StatusOr<uint64_t> WorkOfPops(uint64_t pops, bool from_front) {
    const Stats before = db_->GetStats();
    for (; pops > 0; --pops) {
      const auto key_at = [&](uint64_t place) { return QueueKey(place, from_front); };
      Iterator iterator = db_->NewIterator();
      from_front ? iterator.SeekToFirst() : iterator.SeekToLast();
      if (iterator.key() != key_at(popped_)) return absl::InternalError("popped the wrong key");
      SIFTDB_RETURN_IF_ERROR(db_->Delete(iterator.key()));
      SIFTDB_RETURN_IF_ERROR(db_->Put(key_at(popped_++ + kQueueLength), "message"));
    }
    const Stats after = db_->GetStats();
    return after.dead_keys_skipped - before.dead_keys_skipped + after.data_block_reads -
           before.data_block_reads;
  }

  static std::string QueueKey(uint64_t place, bool rising) {
    return NumberedKey(rising ? place : 1'000'000 - place);
  }

  static constexpr uint64_t kQueueLength = 1000;
  uint64_t popped_ = 0;
};

TEST_F(ReclaimTest, UnderATenthIsLeftAfterDeletingEveryKey) {
  struct Shape {
    uint64_t keys;
    size_t write_buffer_size;
  };
  for (const Shape shape :
       {Shape{10, Options().write_buffer_size}, Shape{3000, Options().write_buffer_size},
        Shape{3000, 256 << 10}, Shape{12'000, kMinWriteBufferBytes}}) {
    for (const Order order : {Order::kAscending, Order::kDescending, Order::kShuffled}) {
      SCOPED_TRACE(testing::Message() << shape.keys << " keys, order " << static_cast<int>(order));
      ASSERT_OK(Recreate({.write_buffer_size = shape.write_buffer_size}));
      ASSERT_OK(Fill(0, shape.keys));
      ASSERT_OK(Settle());
      const uint64_t full = BytesOnDisk(".sst");
      ASSERT_OK(DeleteEveryKey(order));
      ASSERT_OK(db_->WaitForCompactions());
      EXPECT_LT(BytesOnDisk(".sst"), full / 10);
      EXPECT_EQ(Listing(*db_), "");
    }
  }
}

TEST_F(ReclaimTest, SpaceThatASnapshotKeptComesBackWhenItIsReleased) {
  ASSERT_OK(Fill(0, 3000));
  ASSERT_OK(Settle());
  const uint64_t full = BytesOnDisk(".sst");
  Snapshot snapshot = db_->GetSnapshot();
  ASSERT_OK(DeleteEveryKey(Order::kShuffled));
  ASSERT_OK(db_->Compact());
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_OK(CheckContents(*db_, model_, {.snapshot = &snapshot}));
  snapshot = {};
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_LT(BytesOnDisk(".sst"), full / 10);
}

TEST_F(ReclaimTest, DeletionsFoundInTheLogGiveBackToo) {
  ASSERT_OK(Fill(0, 3000));
  ASSERT_OK(Settle());
  const uint64_t full = BytesOnDisk(".sst");
  ASSERT_OK(DeleteEveryKey(Order::kAscending));
  ASSERT_OK(ReopenFrom(files_.AfterKill()));
  ASSERT_OK(db_->WaitForCompactions());
  EXPECT_LT(BytesOnDisk(".sst"), full / 10);
}

TEST_F(ReclaimTest, AFewDeletionsDoNotRewriteTheTree) {
  ASSERT_OK(Fill(0, 5000));
  ASSERT_OK(db_->Compact());
  const uint64_t written = db_->GetStats().compaction_bytes_written;
  for (uint64_t i = 0; i < 5000; i += 500) ASSERT_OK(db_->Delete(NumberedKey(i)));
  ASSERT_OK(db_->DeleteRange(NumberedKey(10), NumberedKey(20)));
  ASSERT_OK(Settle());
  EXPECT_LT(db_->GetStats().compaction_bytes_written - written, 10'000);
}

// Stepping over every earlier pop would be thousands of keys each time.
TEST_F(ReclaimTest, TheWorkOfAQueuesPopDoesNotGrow) {
  constexpr uint64_t kPops = 3000;
  for (const size_t write_buffer_size : {Options().write_buffer_size.get(), size_t{256} << 10}) {
    for (const bool from_front : {true, false}) {
      SCOPED_TRACE(testing::Message() << write_buffer_size << " bytes, front " << from_front);
      ASSERT_OK(Recreate({.write_buffer_size = write_buffer_size}));
      popped_ = 0;
      for (uint64_t i = 0; i < kQueueLength; ++i) ASSERT_OK(db_->Put(QueueKey(i, from_front), ""));
      ASSERT_OK(db_->Flush());
      for (int round = 0; round < 4; ++round) {
        ASSERT_OK_AND_ASSIGN(const uint64_t work, WorkOfPops(kPops, from_front));
        ASSERT_LT(work / kPops, 100) << "round " << round;
      }
    }
  }
}

TEST_F(ReclaimTest, AnOverwrittenKeyLeavesOneValue) {
  for (int i = 0; i < 20'000; ++i) ASSERT_OK(db_->Put("hot", std::to_string(i)));
  EXPECT_EQ(Listing(*db_), "hot=19999");
  EXPECT_EQ(db_->GetStats().dead_keys_skipped, 0);
  ASSERT_OK(db_->Flush());
  EXPECT_LT(BytesOnDisk(".sst"), 1000);
}

TEST_F(ReclaimTest, RefreshForgetsDeadKeysAmongWhichAnUnloggedWriteTurnsUp) {
  ASSERT_OK(db_->Put("k", "v"));
  for (uint64_t i = 0; i < 100; ++i) ASSERT_OK(db_->Put(NumberedKey(i), ""));
  const Snapshot keeps_the_deletions = db_->GetSnapshot();
  ASSERT_OK(db_->Put(NumberedKey(50) + "+", "late", {.skip_log = true}));
  for (uint64_t i = 0; i < 100; ++i) ASSERT_OK(db_->Delete(NumberedKey(i)));
  ASSERT_OK_AND_ASSIGN(const auto reader, OpenAt("/db", {.read_only = true}));
  ASSERT_EQ(Listing(*reader), "k=v");

  ASSERT_OK(db_->Flush());
  ASSERT_OK(reader->Refresh());
  EXPECT_EQ(Listing(*reader), Listing(*db_));
}

}  // namespace
}  // namespace siftdb::test
