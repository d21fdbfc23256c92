// The calls that write, and their limits.

#include <string>
#include <utility>

#include "absl/base/config.h"
#include "tests/db/api/fixtures.h"

namespace siftdb::test {
namespace {

using WriteTest = SimulatedFixture;

TEST_F(WriteTest, ABatchAppliesInOrderAndCopiesItsArguments) {
  ASSERT_OK(db_->Put("old", "value"));
  std::string text = "a";
  WriteBatch batch;
  batch.Put(text, text);
  text = "b";
  batch.Put("twice", "first");
  batch.Put("twice", "second");
  batch.Put("gone", "value");
  batch.Delete("gone");
  batch.Delete("old");
  batch.Put("old", "again");
  EXPECT_EQ(batch.Count(), 7);
  ASSERT_OK(db_->Write(batch));

  model_ = {{"a", "a"}, {"old", "again"}, {"twice", "second"}};
  EXPECT_OK(MatchesModel());
  ASSERT_OK(Reopen());
  EXPECT_OK(MatchesModel());
}

TEST_F(WriteTest, BatchesAreValues) {
  WriteBatch original;
  original.Put("key", "value");
  EXPECT_GE(original.ApproximateSize(), 8);
  WriteBatch copy = original;
  copy.Put("other", "value");
  const WriteBatch moved = std::move(original);
  copy.Clear();
  for (const WriteBatch* empty : {&original, &copy}) {  // NOLINT(bugprone-use-after-move)
    EXPECT_EQ(empty->Count(), 0);
    EXPECT_EQ(empty->ApproximateSize(), 0);
    EXPECT_OK(db_->Write(*empty));
  }
  EXPECT_OK(CheckContents(*db_, {}));
  ASSERT_OK(db_->Write(moved));
  EXPECT_OK(CheckContents(*db_, {{"key", "value"}}));
}

TEST_F(WriteTest, PutIfAbsentOfAPresentKeyWritesNothing) {
  ASSERT_OK(Store("in a table", "first"));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(db_->WaitForCompactions());
  ASSERT_OK(Store("in memory", ""));
  const uint64_t changes = files_.counts().changes;
  for (const auto& [key, value] : model_) EXPECT_FALSE(db_->PutIfAbsent(key, "second").value());
  EXPECT_EQ(files_.counts().changes, changes);
  EXPECT_OK(MatchesModel());
}

TEST_F(WriteTest, PutIfAbsentTakesADeletedKeyForAbsent) {
  ASSERT_OK(db_->Put("key", "first"));
  for (const bool flush_deletion : {false, true}) {
    ASSERT_OK(db_->Flush());
    ASSERT_OK(db_->Delete("key"));
    ASSERT_OK(flush_deletion ? db_->Flush() : absl::OkStatus());
    EXPECT_TRUE(db_->PutIfAbsent("key", "second").value());
    EXPECT_OK(CheckContents(*db_, {{"key", "second"}}));
  }
}

TEST_F(WriteTest, OnlySyncedWritesSync) {
  const uint64_t before = db_->GetStats().log_syncs;
  ASSERT_OK(Fill(0, 100));
  EXPECT_EQ(db_->GetStats().log_syncs, before);

  WriteBatch batch;
  batch.Put("batched", "");
  ASSERT_OK(db_->Put("key", "", {.sync = true}));
  ASSERT_OK(db_->Delete("key", {.sync = true}));
  ASSERT_OK(db_->PutIfAbsent("key", "", {.sync = true}));
  ASSERT_OK(db_->Write(batch, {.sync = true}));
  EXPECT_EQ(db_->GetStats().log_syncs, before + 4);
}

TEST_F(WriteTest, AWriteMayBeLargerThanTheWriteBuffer) {
  ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes}));
  ASSERT_OK(Store(std::string(kMaxKeyBytes, '\xff'), random_.Bytes(20 * kMinWriteBufferBytes)));
  ASSERT_OK(Store("small", "value"));
  EXPECT_OK(MatchesModel());
  ASSERT_OK(Reopen());
  EXPECT_OK(MatchesModel());
}

class LimitTest : public SimulatedFixture {
 protected:
  // Each way of putting is refused with a message that names `limit`, and touches no file.
  void ExpectRefused(std::string_view key, std::string_view value, const std::string& limit) {
    ASSERT_OK(db_->WaitForCompactions());
    const uint64_t changes = files_.counts().changes;
    WriteBatch batch;
    batch.Put("before", "value");
    batch.Put(key, value);
    batch.Put("after", "value");
    for (const absl::Status& status :
         {db_->Put(key, value), db_->PutIfAbsent(key, value).status(), db_->Write(batch)}) {
      EXPECT_TRUE(HasCode(status, Code::kInvalidArgument, limit));
    }
    EXPECT_EQ(files_.counts().changes, changes);
    EXPECT_OK(CheckContents(*db_, {}));

    batch.Clear();
    batch.Put("key", "value");
    EXPECT_OK(db_->Write(batch));
  }
};

TEST_F(LimitTest, RefusesALongKey) {
  const std::string key(kMaxKeyBytes + 1, 'k');
  WriteBatch batch;
  batch.Delete(key);
  EXPECT_TRUE(HasCode(db_->Write(batch), Code::kInvalidArgument, "64 KiB"));
  EXPECT_TRUE(HasCode(db_->Delete(key), Code::kInvalidArgument, "64 KiB"));
  ExpectRefused(key, "value", "64 KiB");
}

TEST_F(LimitTest, RefusesALongValue) {
  ExpectRefused("key", std::string(kMaxValueBytes + 1, 'v'), "256 MiB");
}

TEST_F(LimitTest, RefusesALargeBatch) {
#ifdef ABSL_HAVE_THREAD_SANITIZER
  GTEST_SKIP() << "the shadow of a gigabyte takes several more";
#endif
  const std::string value(kMaxValueBytes, 'v');
  WriteBatch batch;
  for (size_t i = 0; i < kMaxBatchBytes / kMaxValueBytes; ++i) batch.Put(NumberedKey(i), value);
  EXPECT_TRUE(HasCode(db_->Write(batch), Code::kInvalidArgument, "1 GiB"));
  EXPECT_LE(batch.ApproximateSize(), kMaxBatchBytes);
  EXPECT_OK(CheckContents(*db_, {}));
}

using LargestValueTest = RealFilesFixture;

TEST_F(LargestValueTest, SurvivesTheLogAndATable) {
#ifdef ABSL_HAVE_THREAD_SANITIZER
  GTEST_SKIP() << "the shadow of its copies takes gigabytes";
#endif
  const std::string value(kMaxValueBytes, 'v');
  ASSERT_OK(Reopen({.write_buffer_size = 2 * kMaxValueBytes}));
  ASSERT_OK(db_->Put("key", value));
  ASSERT_OK(Reopen());
  ASSERT_OK(db_->Flush());
  ASSERT_OK_AND_ASSIGN(const PinnedValue pinned, db_->GetPinned("key"));
  EXPECT_TRUE(pinned.value() == value);
}

}  // namespace
}  // namespace siftdb::test
