// The change feed through power losses and failed I/O.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "tests/db/features/fixture.h"
#include "tests/support/feed_text.h"

namespace siftdb::test {
namespace {

class FeedCrashTest : public FeatureTest {
 protected:
  // Each step adds to the sum, so that says how many have happened.
  absl::Status TakeStep(int step) {
    if (step % 7 == 6) SIFTDB_RETURN_IF_ERROR(db_->Flush());
    if (step % 11 == 10) SIFTDB_RETURN_IF_ERROR(db_->CreateFamily(std::to_string(step)).status());
    WriteBatch batch;
    batch.Merge("sum", "1");
    batch.Put("step", step % 3 == 0 ? std::string(3000, 'v') : std::to_string(step));
    return db_->Write(batch, {.sync = step % 5 == 4});
  }

  static void ExpectFeedMatchesContents(DB& db, const std::string& told) {
    const std::vector<absl::string_view> merges = absl::StrSplit(told, "merge sum");
    const std::vector<absl::string_view> creations = absl::StrSplit(told, "create");
    EXPECT_EQ(db.Get("sum").value_or("0"), std::to_string(merges.size() - 1));
    EXPECT_EQ(db.ListFamilies().size(), creations.size());
    EXPECT_THAT(told, testing::Not(testing::ContainsRegex("unlogged|[A-Z]")));
  }

  static constexpr uint64_t kReserveBytes = 8 << 10;

  absl::StatusOr<std::unique_ptr<DB>> OpenSurvivor(SimulatedFileSystem& files, bool read_only) {
    return internal::OpenDatabase(
        "/db", {.read_only = read_only},
        {.file_system = &files, .clock = &clock_, .executor = std::make_shared<InlineExecutor>()});
  }
};

TEST_F(FeedCrashTest, NoPowerLossTakesBackWhatWasToldOrLeavesAHole) {
  ASSERT_OK(Recreate({.merge_operator = CounterOperator(), .history_age = kForever}));
  ASSERT_OK_AND_ASSIGN(const auto follower, OpenAt("/db", {.read_only = true}));
  ASSERT_OK_AND_ASSIGN(ChangeFeed feed, follower->Changes({}));
  std::string told;
  uint64_t seed = 0;
  files_.Observe([&](const Io& io) {
    if (!IsChange(io)) return;
    SimulatedFileSystem survivors =
        ++seed % 2 == 0 ? files_.SyncedOnly() : files_.AfterPowerLoss(seed);
    ASSERT_OK_AND_ASSIGN(const auto db, OpenSurvivor(survivors, seed % 3 == 0));
    const std::string history = ChangesSince(*db, {});
    EXPECT_TRUE(history.starts_with(told)) << io;
    ExpectFeedMatchesContents(*db, history);
  });
  for (int step = 0; step < 30 && !HasFailure(); ++step) {
    ASSERT_OK(TakeStep(step));
    if (step % 4 == 0) told += Drain(feed);
  }
  files_.Observe(nullptr);
  EXPECT_GT(seed, 150);
}

TEST_F(FeedCrashTest, WithoutHistoryItSyncsValueFilesToo) {
  ASSERT_OK(db_->Put("before", std::string(3000, 'v')));
  ASSERT_OK(db_->Put("told", "1"));
  ASSERT_EQ(ChangesSince(*db_, SequenceNumber{1}), "2 put told 1\n");
  ASSERT_OK(ReopenFrom(files_.SyncedOnly()));
  EXPECT_EQ(db_->Get("told").value_or("lost"), "1");
}

TEST_F(FeedCrashTest, AConsumerOfUnsyncedCommitsLearnsThatTheyWereTakenBack) {
  for (const uint64_t history_bytes : {0, 1 << 20}) {
    ASSERT_OK(Recreate({.history_bytes = history_bytes}));
    ASSERT_OK(db_->Put("safe", "1", {.sync = true}));
    ASSERT_OK(db_->Put("lost", "2"));
    ASSERT_EQ(ChangesSince(*db_, {}, {.sync = false}), "1 put safe 1\n2 put lost 2\n");
    ASSERT_OK(ReopenFrom(files_.SyncedOnly()));
    const SequenceNumber reopened = db_->LastSequence();
    ASSERT_OK(db_->Put("new", "3"));
    EXPECT_THAT(ChangesSince(*db_, SequenceNumber{2}),
                testing::HasSubstr("has taken that commit back"));
    for (const SequenceNumber since : {SequenceNumber{1}, reopened})
      EXPECT_THAT(ChangesSince(*db_, since), testing::MatchesRegex("[0-9]+ put new 3\n"));
  }
}

TEST_F(FeedCrashTest, ItReadsPastTheMarkOfUnloggedWritesThatACrashTookBack) {
  ASSERT_OK(Recreate({.history_age = kForever}));
  ASSERT_OK(db_->Put("before", "1"));
  ASSERT_OK(db_->Put("lost", "2", {.skip_log = true}));
  ASSERT_EQ(ChangesSince(*db_, {}), "1 put before 1\n2 unlogged\n");
  ASSERT_OK(ReopenFrom(files_.AfterKill()));
  ASSERT_OK(db_->Put("after", "3"));
  EXPECT_THAT(ChangesSince(*db_, {}),
              testing::MatchesRegex("1 put before 1\n[0-9]+ put after 3\n"));
  EXPECT_THAT(ChangesSince(*db_, SequenceNumber{2}), testing::HasSubstr("taken that commit back"));
}

TEST_F(FeedCrashTest, NoCrashTakesAnUnloggedWriteFromTheSourceOfACheckpoint) {
  ASSERT_OK(Recreate({.history_age = kForever}));
  ASSERT_OK(db_->Put("unlogged", "1", {.skip_log = true}));
  ASSERT_OK(db_->Checkpoint("/copy"));
  ASSERT_OK(db_->Put("later", "2"));
  ASSERT_OK(ReopenFrom(files_.AfterKill()));
  EXPECT_EQ(Listing(*db_), "later=2 unlogged=1");
}

TEST_F(FeedCrashTest, NoPowerLossTakesALoggedOneEither) {
  ASSERT_OK(Recreate({.history_age = kForever}));
  ASSERT_OK(db_->Put("logged", "1"));
  ASSERT_OK(db_->Checkpoint("/copy"));
  ASSERT_OK(ReopenFrom(files_.SyncedOnly()));
  EXPECT_EQ(ChangesSince(*db_, {}), "1 put logged 1\n");
}

TEST_F(FeedCrashTest, AFailedSyncCostsNoHistoryThatWasSyncedBefore) {
  ASSERT_OK(Recreate({.history_age = kForever}));
  ASSERT_OK(db_->Put("safe", "1", {.sync = true}));
  files_.SetFault(Fault{[](const Io& io) { return io.kind == IoKind::kSyncFile; }});
  ASSERT_FALSE(db_->Put("failed", "2", {.sync = true}).ok());
  ASSERT_OK(db_->Resume());
  EXPECT_EQ(ChangesSince(*db_, {}), "1 put safe 1\n");

  ASSERT_OK(db_->Put("sealed", "3"));
  const std::string history = ChangesSince(*db_, {});
  ASSERT_OK(db_->Close());
  files_.SetFault(Fault{[closed = files_.Files()](const Io& io) {
    return io.kind == IoKind::kSyncFile && io.path.extension() == ".wal" &&
           closed.contains(io.path);
  }});
  ASSERT_OK(Reopen());
  EXPECT_EQ(ChangesSince(*db_, {}), history);
}

TEST_F(FeedCrashTest, ALogIsKeptThoughItsOnlySyncHadNothingToDo) {
  ASSERT_OK(Recreate({.history_age = kForever}));
  ASSERT_OK(db_->SyncLog());
  ASSERT_OK(db_->Put("unlogged", "1", {.skip_log = true}));
  ASSERT_OK(db_->Close());
  ASSERT_OK(Reopen());
  EXPECT_EQ(Listing(*db_), "unlogged=1");
}

TEST_F(FeedCrashTest, ALogThatIsKeptAfterReopeningIsDurableThoughItsSyncHadFailed) {
  ASSERT_OK(Recreate({.history_age = kForever}));
  ASSERT_OK(db_->Put("doubtful", "1"));
  files_.SetFault(Fault{[](const Io& io) { return io.kind == IoKind::kSyncFile; }});
  ASSERT_FALSE(db_->SyncLog().ok());
  ASSERT_OK(ReopenFrom(files_.AfterKill()));
  ASSERT_OK(ReopenFrom(files_.SyncedOnly()));
  EXPECT_EQ(ChangesSince(*db_, {}), "1 put doubtful 1\n");
}

TEST_F(FeedCrashTest, HistoryBeyondItsLimitsGoesOnAFullDisk) {
  const auto fill = [&](const Options& options) {
    ASSERT_OK(Recreate());
    ASSERT_OK(Reopen(options, kReserveBytes));
    for (int i = 0; i < 10; ++i) {
      ASSERT_OK(db_->Put("key", random_.Bytes(100'000)));
      ASSERT_OK(Settle());
    }
    files_.SetCapacity(files_.UsedBytes() + 100'000);
    for (uint64_t i = 0; db_->Put(NumberedKey(i), random_.Bytes(1000)).ok();) ++i;
    ASSERT_TRUE(HasCode(db_->Resume(), Code::kResourceExhausted));
  };
  fill({.history_age = 1000ms});
  clock_.Advance(1000ms);
  EXPECT_OK(db_->Resume());
  for (const uint64_t bytes : {0, 1}) {
    fill({.history_bytes = 1 << 30});
    ASSERT_OK(Reopen({.history_bytes = bytes}, kReserveBytes));
    EXPECT_OK(db_->Put("key", "value")) << bytes;
  }
}

TEST_F(FeedCrashTest, NothingIsToldThatAFailedSyncHasLeftInDoubt) {
  ASSERT_OK(db_->Put("safe", "1", {.sync = true}));
  ASSERT_OK(db_->Put("doubtful", "2"));
  files_.SetFault(Fault{[](const Io& io) { return io.kind == IoKind::kSyncFile; }});
  ASSERT_FALSE(db_->Put("failed", "3", {.sync = true}).ok());
  EXPECT_THAT(ChangesSince(*db_, {}), testing::StartsWith("1 put safe 1\nINTERNAL"));
}

TEST_F(FeedCrashTest, NothingIsToldAfterTheFeedsOwnSyncHasFailed) {
  ASSERT_OK_AND_ASSIGN(ChangeFeed feed, db_->Changes({}));
  ASSERT_OK(db_->Put("doubtful", "1"));
  files_.SetFault(Fault{[](const Io& io) { return io.kind == IoKind::kSyncFile; }});
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_TRUE(HasCode(feed.Next(), absl::StatusCode::kInternal));
}

TEST_F(FeedCrashTest, ReclaimingSpaceOnAFullDiskIsNoCommit) {
  ASSERT_OK(Reopen({.history_age = kForever}, kReserveBytes));
  ASSERT_OK(db_->Put("dead", random_.Bytes(100'000)));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(db_->Put("more than the reserve", random_.Bytes(20'000)));
  const SequenceNumber since = db_->LastSequence();
  ASSERT_OK(db_->DeleteRange("d", "e"));
  files_.SetCapacity(files_.UsedBytes());
  ASSERT_FALSE(db_->Put("refused", std::string(10'000, 'x')).ok());
  ASSERT_OK(db_->Resume());
  ASSERT_OK(db_->Put("key", "value"));
  EXPECT_THAT(ChangesSince(*db_, since),
              testing::MatchesRegex("3 delete_range d e\n[0-9]+ put key value\n"));
}

TEST_F(FeedCrashTest, ADeletionOnAFullDiskDoesNotConfirmAnEventThatFailed) {
  for (const bool drops : {false, true}) {
    SCOPED_TRACE(drops);
    ASSERT_OK(Recreate({.history_age = kForever}));
    ASSERT_OK(db_->CreateFamily("old").status());
    ASSERT_OK(db_->Put("key", "value"));
    // The manifest takes no more edits, and no new log can be made.
    const auto is_refused = [is_full = false](const Io& io) mutable {
      const bool is_log = absl::EndsWith(io.path.string(), ".wal");
      if (is_full) return is_log && io.kind == IoKind::kCreate;
      return is_full = !is_log && io.kind == IoKind::kStartAppend;
    };
    files_.SetFault(Fault{.matches = is_refused, .persistent = true, .error_number = ENOSPC});
    ASSERT_FALSE(db_->CreateFamily("never").ok());
    ASSERT_OK(drops ? db_->DropFamily("old") : db_->DeleteRange("a", "z"));

    SimulatedFileSystem files = files_.AfterKill();
    ASSERT_OK_AND_ASSIGN(const auto reopened, OpenSurvivor(files, /*read_only=*/false));
    const std::string told = ChangesSince(*reopened, {});
    EXPECT_THAT(told, testing::HasSubstr("put key value"));
    EXPECT_THAT(told, testing::HasSubstr("unlogged"));
    EXPECT_THAT(told, testing::Not(testing::HasSubstr("never")));
  }
}

TEST_F(FeedCrashTest, AFailedCommitIsNeverToldAfterResume) {
  for (uint64_t skip = 0;; ++skip) {
    SCOPED_TRACE(skip);
    ASSERT_OK(Recreate({.merge_operator = CounterOperator(), .history_age = kForever}));
    files_.SetFault(Fault{IsChange, skip});
    for (int step = 0; step < 13; ++step) {
      if (TakeStep(step).ok()) continue;
      ASSERT_OK(db_->Resume());
    }
    if (files_.counts().faults == 0) break;
    files_.SetFault(std::nullopt);
    // A log whose sync has failed cannot be kept.
    const SequenceNumber oldest = db_->OldestSequence().value();
    const std::string told = ChangesSince(*db_, oldest);
    EXPECT_THAT(told, testing::Not(testing::ContainsRegex("unlogged|[A-Z]")));
    if (oldest == SequenceNumber{}) ExpectFeedMatchesContents(*db_, told);
  }
}

}  // namespace
}  // namespace siftdb::test
