// Codecs, the log's two shortcuts, and estimates of size.

#include <string>

#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

class CodecTest : public FeatureTest {
 protected:
  // Four letters in random order: Snappy finds some repeats, and only Zstandard codes their
  // entropy.
  absl::Status FlushLetters() {
    for (uint64_t i = 0; i < 1000; ++i) {
      std::string value = random_.Bytes(200);
      for (char& letter : value) letter = "ACGT"[letter & 3];
      SIFTDB_RETURN_IF_ERROR(Store(NumberedKey(i), value));
    }
    return db_->Flush();
  }
};

TEST_F(CodecTest, EachIsSmallerThanTheLastAndReadWhateverTheOptions) {
  uint64_t previous = 300'000;
  for (const Compression codec : {Compression::kNone, Compression::kSnappy, Compression::kZstd}) {
    ASSERT_OK(Recreate({.compression = codec}));
    ASSERT_OK(FlushLetters());
    EXPECT_LT(BytesOnDisk(".sst"), previous * 9 / 10);
    previous = BytesOnDisk(".sst");
    ASSERT_OK(Reopen());
    EXPECT_OK(MatchesModel());
  }
}

TEST_F(CodecTest, TheLastLevelHasItsOwn) {
  ASSERT_OK(
      Reopen({.compression = Compression::kNone, .last_level_compression = Compression::kZstd}));
  ASSERT_OK(FlushLetters());
  EXPECT_GT(BytesOnDisk(".sst"), 200'000);
  ASSERT_OK(db_->Compact());
  EXPECT_LT(BytesOnDisk(".sst"), 100'000);
  EXPECT_OK(MatchesModel());
}

// Keys written in order reach the last level with nothing to merge with.
TEST_F(CodecTest, TablesThatMoveToTheLastLevelTakeItsCodec) {
  ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes,
                    .compression = Compression::kNone,
                    .last_level_compression = Compression::kZstd}));
  for (uint64_t i = 0; i < 3000; ++i) ASSERT_OK(db_->Put(NumberedKey(i), std::string(200, 'v')));
  ASSERT_OK(Settle());
  const LevelStats last = db_->GetStats().levels.back();
  EXPECT_LT(last.table_bytes, 50 * last.keys);
}

using LogTest = FeatureTest;

TEST_F(LogTest, SyncLogSavesEarlierWritesFromPowerLoss) {
  ASSERT_OK(db_->Put("a", "synced"));
  ASSERT_OK(db_->SyncLog());
  ASSERT_OK(db_->Put("b", "unsynced"));
  EXPECT_EQ(db_->GetStats().flushes, 0);
  ASSERT_OK(ReopenFrom(files_.SyncedOnly()));
  EXPECT_EQ(Listing(*db_), "a=synced");
}

TEST_F(LogTest, AWriteThatSkipsItDoesNoIoAndCannotBeSynced) {
  ASSERT_OK(db_->Put("a", "logged"));
  const uint64_t changes = files_.counts().changes;
  ASSERT_OK(db_->Put("b", "unlogged", {.skip_log = true}));
  EXPECT_TRUE(HasCode(db_->Put("x", "", {.sync = true, .skip_log = true}), Code::kInvalidArgument));
  EXPECT_EQ(files_.counts().changes, changes);
  ASSERT_OK(db_->Put("c", "logged"));
  EXPECT_EQ(Listing(*db_), "a=logged b=unlogged c=logged");
  ASSERT_OK(ReopenFrom(files_.AfterKill()));
  EXPECT_EQ(Listing(*db_), "a=logged c=logged");
}

TEST_F(LogTest, AWriteThatSkipsItSurvivesFlushAndClose) {
  for (const auto save : {&DB::Flush, &DB::Close}) {
    ASSERT_OK(Recreate());
    ASSERT_OK(db_->CreateFamily("f")->Put("k", "v", {.skip_log = true}));
    ASSERT_OK((*db_.*save)());
    ASSERT_OK(ReopenFrom(files_.SyncedOnly()));
    EXPECT_EQ(db_->OpenFamily("f")->Get("k").value_or("lost"), "v");
  }
}

TEST_F(LogTest, CloseSaysIfItCouldNotSaveAWriteThatSkippedIt) {
  ASSERT_OK(db_->Put("k", "v", {.skip_log = true}));
  files_.SetCapacity(files_.UsedBytes());
  EXPECT_TRUE(HasCode(db_->Close(), Code::kResourceExhausted));
}

using ApproximateSizeTest = FeatureTest;

TEST_F(ApproximateSizeTest, IsCloseInMemoryAndInTablesAndDoesNoIo) {
  ASSERT_OK(Fill(0, 10'000));
  for (const size_t write_buffer_size : {size_t{0}, size_t{64} << 20, kMinWriteBufferBytes}) {
    SCOPED_TRACE(write_buffer_size);
    if (write_buffer_size > 0) {
      ASSERT_OK(Reopen({.write_buffer_size = write_buffer_size}));
      ASSERT_OK(db_->Compact());
    }
    const uint64_t reads = files_.counts().reads;
    const RangeSize all = db_->ApproximateSize().value();
    const RangeSize part = db_->ApproximateSize(NumberedKey(2000), NumberedKey(5000)).value();
    EXPECT_NEAR(static_cast<double>(all.keys), 10'000, 500);
    EXPECT_NEAR(static_cast<double>(all.bytes), 1'500'000, 500'000);
    EXPECT_NEAR(static_cast<double>(part.keys), 3000, 600);
    EXPECT_NEAR(static_cast<double>(part.bytes) / static_cast<double>(all.bytes), 0.3, 0.06);
    EXPECT_EQ(db_->ApproximateSize("z")->bytes + db_->ApproximateSize({}, "a")->bytes, 0);
    EXPECT_EQ(db_->ApproximateSize(NumberedKey(5000), NumberedKey(2000)).value_or(RangeSize()).keys,
              0);
    EXPECT_EQ(files_.counts().reads, reads);
  }
}

}  // namespace
}  // namespace siftdb::test
