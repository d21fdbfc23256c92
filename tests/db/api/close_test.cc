// What is left after `Close`: refused calls, and objects that outlive the database.

#include <string>
#include <utility>
#include <vector>

#include "tests/db/api/fixtures.h"

namespace siftdb::test {
namespace {

using CloseTest = RealFilesFixture;

TEST_F(CloseTest, LaterCallsAreRefused) {
  ASSERT_OK(Reopen());
  ASSERT_OK(Store("key", "value"));
  ASSERT_OK(db_->Close());
  const auto before = FilesOnDisk();

  const Snapshot snapshot = db_->GetSnapshot();
  const std::vector<std::string_view> keys = {"key"};
  std::string value;
  Iterator iterator = db_->NewIterator();
  iterator.SeekToFirst();
  EXPECT_FALSE(iterator.Valid());
  for (const absl::Status& status :
       {db_->Put("key", ""), db_->Delete("key"), db_->Write(WriteBatch()),
        db_->PutIfAbsent("key", "").status(), db_->Get("key", &value), db_->Get("key").status(),
        db_->Get("key", {.snapshot = &snapshot}).status(), db_->GetPinned("key").status(),
        db_->Contains("key").status(), db_->MultiGet(keys).status(),
        db_->MultiContains(keys).status(), iterator.status(),
        db_->Scan({}, [](auto, auto) { return true; }), db_->Flush(), db_->Compact(),
        db_->Compact("a", "z"), db_->WaitForCompactions(), db_->Resume()}) {
    EXPECT_TRUE(HasCode(status, Code::kFailedPrecondition, "closed"));
  }
  EXPECT_GT(db_->GetStats().log_bytes_written, 0);
  EXPECT_OK(db_->Close());
  db_.reset();
  EXPECT_EQ(FilesOnDisk(), before);
}

TEST_F(CloseTest, PinnedValuesOutliveTheDatabase) {
  ASSERT_OK(Reopen());
  ASSERT_OK(Store("in a table", random_.Bytes(100)));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(Store("in memory", random_.Bytes(100)));
  ASSERT_OK_AND_ASSIGN(const PinnedValue from_table, db_->GetPinned("in a table"));
  ASSERT_OK_AND_ASSIGN(PinnedValue from_memory, db_->GetPinned("in memory"));
  db_.reset();

  const PinnedValue moved = std::move(from_memory);
  EXPECT_EQ(from_table.value(), model_["in a table"]);
  EXPECT_EQ(moved.value(), model_["in memory"]);
  EXPECT_EQ(from_memory.value(), "");  // NOLINT(bugprone-use-after-move)
}

TEST_F(CloseTest, AnIteratorThatOutlivesTheDatabaseNeverEndsEarlyInSilence) {
  ASSERT_OK(Reopen({.write_buffer_size = kMinWriteBufferBytes, .max_open_files = 1}));
  ASSERT_OK(Fill(0, 3000));
  Iterator iterator = db_->NewIterator();
  iterator.SeekToFirst();
  db_.reset();
  EXPECT_EQ(iterator.value(), model_.begin()->second);

  Model seen;
  for (const auto [key, value] : iterator) seen.emplace(key, value);
  EXPECT_TRUE(seen == model_ || absl::IsFailedPrecondition(iterator.status())) << iterator.status();
}

TEST_F(CloseTest, ReleasingOldHandlesDoesNotHarmTheNextOpening) {
  const Options options = {.write_buffer_size = kMinWriteBufferBytes};
  ASSERT_OK(Reopen(options));
  ASSERT_OK(Fill(0, 3000));
  {
    const Snapshot snapshot = db_->GetSnapshot();
    const Iterator of_replaced_tables = db_->NewIterator();
    ASSERT_OK(Fill(0, 3000));
    ASSERT_OK(db_->Compact());
    const Iterator of_live_tables = db_->NewIterator();
    ASSERT_OK(Reopen(options));
    ASSERT_OK(Fill(3000, 3000));
  }
  ASSERT_OK(Reopen(options));
  EXPECT_OK(MatchesModel());
}

}  // namespace
}  // namespace siftdb::test
