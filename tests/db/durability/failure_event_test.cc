// Whatever stops writes reaches `on_event`, once.

#include <functional>
#include <map>

#include "tests/db/durability/database.h"

namespace siftdb::test {
namespace {

class FailureEventTest : public testing::Test {
 protected:
  FailureEventTest() {
    options_.on_event = [this](const Event& event) {
      if (event.kind != Event::Kind::kBackgroundError) return;
      reported_.push_back(event.error);
      // This takes locks, so the failing call must hold none of those.
      if (db_ != nullptr) db_->GetStats();
    };
  }

  SimulatedFileSystem files_;
  Options options_ = kWritable;
  std::vector<absl::Status> reported_;
  std::unique_ptr<DB> db_;
};

TEST_F(FailureEventTest, EachIoOfEachCall) {
  const std::map<std::string, std::function<absl::Status()>> calls = {
      {"put", [&] { return db_->Put("key", "value"); }},
      {"synced put", [&] { return db_->Put("key", "value", {.sync = true}); }},
      {"sync", [&] { return db_->SyncLog(); }},
      {"flush", [&] { return db_->Flush(); }},
      {"create", [&] { return db_->CreateFamily("new").status(); }},
      {"settings",
       [&] { return db_->OpenFamily("default", {.compression = Compression::kZstd}).status(); }}};
  for (const auto& [name, call] : calls) {
    uint64_t failures = 0;
    for (uint64_t skip = 0;; ++skip) {
      SCOPED_TRACE(testing::Message() << name << ", change " << skip);
      SimulatedFileSystem files;
      ASSERT_OK_AND_ASSIGN(db_, OpenOn(files, options_));
      ASSERT_OK(db_->Put("earlier", ""));
      reported_.clear();
      files.SetFault(Fault{.matches = IsChange, .skip = skip});
      call().IgnoreError();
      files.SetFault(std::nullopt);
      const absl::Status refusal = db_->Put("later", "");
      failures += refusal.ok() ? 0 : 1;
      db_.reset();
      EXPECT_EQ(reported_, refusal.ok() ? std::vector<absl::Status>() : std::vector{refusal});
      if (files.counts().faults == 0) break;
    }
    EXPECT_GT(failures, 0) << name;
  }
}

TEST_F(FailureEventTest, AnOpenOnAFullDisk) {
  ASSERT_OK(OpenOn(files_));
  files_.SetCapacity(files_.UsedBytes());
  ASSERT_OK(OpenOn(files_, options_));
  ASSERT_EQ(reported_.size(), 1);
  EXPECT_TRUE(HasCode(reported_[0], absl::StatusCode::kResourceExhausted));
}

TEST_F(FailureEventTest, ACloseThatOnlyTheDestructorSees) {
  ASSERT_OK_AND_ASSIGN(auto db, OpenOn(files_, options_));
  ASSERT_OK(db->Put("key", "value", {.skip_log = true}));
  files_.SetFault(Fault{.matches = IsChange});
  db.reset();
  ASSERT_EQ(reported_.size(), 1);
  EXPECT_TRUE(HasCode(reported_[0], absl::StatusCode::kInternal));
}

}  // namespace
}  // namespace siftdb::test
