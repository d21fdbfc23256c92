// `Refresh` costs what is new.

#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

class FollowerTest : public FeatureTest {
 protected:
  void SetUp() override {
    FeatureTest::SetUp();
    ASSERT_OK(Fill(0, 5000));
    ASSERT_OK_AND_ASSIGN(follower_, OpenAt("/db", {.read_only = true}));
  }
  void TearDown() override {
    follower_.reset();
    FeatureTest::TearDown();
  }

  // The files that it reads. A whole recovery also lists the directory.
  std::multiset<std::string> Refresh() {
    std::multiset<std::string> read;
    files_.Observe([&](const Io& io) {
      EXPECT_NE(io.kind, IoKind::kList);
      if (io.kind == IoKind::kRead) read.insert(io.path.extension());
    });
    EXPECT_OK(follower_->Refresh());
    files_.Observe(nullptr);
    EXPECT_EQ(follower_->LastSequence(), db_->LastSequence());
    return read;
  }

  std::unique_ptr<DB> follower_;
};

TEST_F(FollowerTest, ReadsOnlyWhatIsNewThroughEveryKindOfChange) {
  ASSERT_OK(Store("k", "1"));
  EXPECT_LE(Refresh().count(".wal"), 3);
  for (int round = 0; round < 12; ++round) {
    ASSERT_OK(Fill(round * 100, 300));
    ASSERT_OK(Store("large", std::string(3000 + round, 'v')));
    ASSERT_OK(round == 5       ? Reopen()
              : round == 7     ? db_->Compact()
              : round % 3 == 0 ? db_->SyncLog()
                               : db_->Flush());
    ASSERT_OK(round % 2 == 0 ? db_->CreateFamily("passing").status() : db_->DropFamily("passing"));
    ASSERT_OK(db_->DeleteRange("k", "k0"));
    ASSERT_OK(Store("k", std::to_string(round)));
    Refresh();
    EXPECT_OK(CheckContents(*follower_, model_)) << round;
    EXPECT_EQ(follower_->ListFamilies(), db_->ListFamilies());
    EXPECT_EQ(Refresh().count(".sst"), 0);
  }
}

TEST_F(FollowerTest, CountsLargeValuesAsTheWriterDoesThroughCollections) {
  for (int round = 0; round < 24; ++round) {
    for (int i = 0; i < 4; ++i)
      ASSERT_OK(Store("large" + std::to_string(random_.Below(20)), random_.Bytes(3000)));
    ASSERT_OK(round % 5 == 4 ? db_->Compact() : db_->Flush());
    if (round % 3 == 1) continue;
    Refresh();
    EXPECT_EQ(follower_->GetStats().value_files, db_->GetStats().value_files) << round;
    EXPECT_EQ(follower_->GetStats().dead_value_bytes, db_->GetStats().dead_value_bytes) << round;
  }
  EXPECT_OK(CheckContents(*follower_, model_));
}

TEST_F(FollowerTest, KeepsWhatCameAfterAFlushThatItSeesLate) {
  ASSERT_OK_AND_ASSIGN(Family idle, db_->CreateFamily("idle"));
  ASSERT_OK(idle.Put("holds", "the log"));
  bool has_written = false;
  files_.Observe([&](const Io& io) {
    if (io.path.extension() != ".sst" || std::exchange(has_written, true)) return;
    ASSERT_OK(db_->DeleteRange("m", "n"));
    ASSERT_OK(Store("later", std::string(3000, 'v')));
    ASSERT_OK(follower_->Refresh());
  });
  ASSERT_OK(Store("middle", "1"));
  ASSERT_OK(db_->OpenFamily(kDefaultFamily).value().Flush());
  model_.erase("middle");
  Refresh();
  EXPECT_OK(CheckContents(*follower_, model_));
  EXPECT_LT(follower_->GetStats().memtable_bytes, 100'000);
}

TEST_F(FollowerTest, ItsCheckpointHasNewFileNumbersAndNoHoleBelowItsSequenceNumber) {
  SequenceNumber number{};
  ASSERT_OK(db_->Put("unlogged", model_["unlogged"] = "1", {.skip_log = true}));
  ASSERT_OK(Store("logged", "2"));
  Refresh();
  EXPECT_TRUE(
      HasCode(follower_->Checkpoint("/copy", &number), Code::kUnavailable, "skipped the log"));
  EXPECT_TRUE(HasCode(OpenAt("/db", {.read_only = true}).value()->Checkpoint("/copy", &number),
                      Code::kUnavailable));

  ASSERT_OK(db_->Flush());
  ASSERT_OK(Store("later", "3"));
  Refresh();
  ASSERT_OK(follower_->Checkpoint("/copy", &number));
  EXPECT_EQ(number, db_->LastSequence());
  ASSERT_OK_AND_ASSIGN(const auto copy, OpenAt("/copy", {}));
  EXPECT_OK(CheckContents(*copy, model_));
}

TEST_F(FollowerTest, AClosedDatabaseLacksNoUnloggedWrite) {
  ASSERT_OK(Reopen());
  ASSERT_OK_AND_ASSIGN(Family other, db_->CreateFamily("other"));
  ASSERT_OK(other.Put("unlogged", "1", {.skip_log = true}));
  ASSERT_OK(Store("keeps", "the log"));
  ASSERT_OK(other.Flush());
  ASSERT_OK(db_->Close());
  ASSERT_OK_AND_ASSIGN(follower_, OpenAt("/db", {.read_only = true}));
  SequenceNumber number{};
  ASSERT_OK(follower_->Checkpoint("/copy", &number));
  EXPECT_EQ(OpenAt("/copy", {}).value()->OpenFamily("other").value().Get("unlogged").value(), "1");
}

TEST_F(FollowerTest, SnapshotsBetweenRefreshesShareTheirMemory) {
  std::vector<Snapshot> snapshots;
  for (int i = 0; i < 50; ++i) {
    ASSERT_OK(db_->Put("k", std::to_string(i)));
    Refresh();
    snapshots.push_back(follower_->GetSnapshot());
  }
  std::set<const char*> places;
  for (int i = 0; i < 50; ++i) {
    EXPECT_EQ(follower_->Get("k", {.snapshot = &snapshots[i]}).value(), std::to_string(i));
    Iterator it = follower_->NewIterator({.snapshot = &snapshots[i]});
    it.Seek(NumberedKey(7));
    places.insert(it.value().data());
  }
  EXPECT_EQ(places.size(), 1);
}

}  // namespace
}  // namespace siftdb::test
