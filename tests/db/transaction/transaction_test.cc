// One transaction at a time: what it sees, how it ends, and its limits.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_join.h"
#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

using TransactionTest = FeatureTest;

std::string ListingIn(TransactionPart part, const ReadOptions& options = {}) {
  std::vector<std::string> rows;
  Iterator it = part.NewIterator(options);
  for (const auto [key, value] : it) rows.push_back(std::string(key) + "=" + std::string(value));
  std::vector<std::string> backward;
  for (it.SeekToLast(); it.Valid(); it.Prev())
    backward.insert(backward.begin(), std::string(it.key()) + "=" + std::string(it.value()));
  EXPECT_EQ(backward, rows);
  return it.status().ok() ? absl::StrJoin(rows, " ") : it.status().ToString();
}

TEST_F(TransactionTest, SeesItsSnapshotUnderItsOwnWritesAndCommitsAcrossFamilies) {
  ASSERT_OK_AND_ASSIGN(Family sums,
                       db_->CreateFamily("sums", {.merge_operator = CounterOperator()}));
  for (const char* key : {"a", "b", "c"}) ASSERT_OK(db_->Put(key, "old"));
  ASSERT_OK(sums.Put("n", "10"));
  Transaction txn = db_->Begin();
  ASSERT_OK(db_->Put("z", "too late"));
  ASSERT_OK(txn.Put("b", "new"));
  ASSERT_OK(txn.Delete("c"));
  ASSERT_OK(txn.Put("d", "new"));
  ASSERT_OK(txn.In(sums).Merge("n", "5"));
  ASSERT_OK(txn.In(sums).Merge("m", "1"));

  EXPECT_EQ(txn.Get("b").value(), "new");
  EXPECT_TRUE(HasCode(txn.Get("c"), Code::kNotFound));
  EXPECT_FALSE(txn.Contains("c").value());
  EXPECT_EQ(txn.In(sums).Get("n").value(), "15");
  EXPECT_EQ(ListingIn(txn.In(*db_), {.upper_bound = "y"}), "a=old b=new d=new");
  EXPECT_EQ(ListingIn(txn.In(sums)), "m=1 n=15");
  EXPECT_EQ(Listing(*db_), "a=old b=old c=old z=too late");

  SequenceNumber number{};
  ASSERT_OK(txn.Commit({.sequence = &number}));
  EXPECT_EQ(number, db_->LastSequence());
  ASSERT_OK(ReopenFrom(files_.AfterKill()));
  EXPECT_EQ(Listing(*db_), "a=old b=new d=new z=too late");
  EXPECT_EQ(db_->OpenFamily("sums").value().Get("n").value(), "15");
}

TEST_F(TransactionTest, AnIteratorDoesNotMeetWhatIsWrittenWhileItRuns) {
  for (const char* key : {"a", "b"}) ASSERT_OK(db_->Put(key, "1"));
  Transaction txn = db_->Begin();
  int visits = 0;
  ASSERT_OK(txn.Scan({}, [&](std::string_view key, std::string_view value) {
    EXPECT_EQ(value, "1");
    return txn.Put(std::string(key) + "+", "2").ok() && txn.Put("b", "2").ok() && ++visits < 9;
  }));
  EXPECT_EQ(ListingIn(txn.In(*db_)), "a=1 a+=2 b=2 b+=2");
}

TEST_F(TransactionTest, IteratorsDoNotCopyItsOwnValues) {
  Transaction txn = db_->Begin();
  ASSERT_OK(txn.Put("k", std::string(100'000, 'v')));
  Iterator first = txn.NewIterator();
  Iterator second = txn.NewIterator();
  first.SeekToFirst();
  second.SeekToLast();
  ASSERT_OK(txn.Put("k", "later"));
  ASSERT_TRUE(first.value() == std::string(100'000, 'v'));
  EXPECT_EQ(static_cast<const void*>(first.value().data()), second.value().data());
}

TEST_F(TransactionTest, OnceEndedItRefusesEverythingAndHoldsNoSnapshot) {
  ASSERT_OK(Fill(0, 1000));
  std::optional<Transaction> txn = db_->Begin();
  TransactionPart part = txn->In(*db_);
  ASSERT_OK(part.Put("k", "v"));
  ASSERT_OK(db_->DeleteRange("", "~"));
  ASSERT_OK(db_->Compact());
  EXPECT_GT(db_->GetStats().tables, 0);
  Transaction moved = *std::move(txn);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_TRUE(HasCode(txn->Commit(), Code::kFailedPrecondition, "has ended"));
  moved = db_->Begin();
  EXPECT_TRUE(HasCode(part.Get("k"), Code::kFailedPrecondition, "has ended"));
  ASSERT_OK(moved.Commit());
  ASSERT_OK(db_->Compact());
  EXPECT_EQ(db_->GetStats().tables, 0);
  EXPECT_TRUE(HasCode(moved.Commit(), Code::kFailedPrecondition));
  EXPECT_TRUE(HasCode(moved.NewIterator().status(), Code::kFailedPrecondition));
  EXPECT_EQ(Listing(*db_), "");
}

TEST_F(TransactionTest, ARefusedWriteRefusesTheCommit) {
  ASSERT_OK_AND_ASSIGN(const auto other, OpenAt("/other", {}));
  const std::function<absl::Status(Transaction&)> mistakes[] = {
      [](Transaction& txn) { return txn.Put(std::string(kMaxKeyBytes + 1, 'k'), ""); },
      [](Transaction& txn) { return txn.Merge("k", "no operator"); },
      [&](Transaction& txn) { return txn.In(*other).Put("k", ""); }};
  for (const auto& mistake : mistakes) {
    Transaction txn = db_->Begin();
    ASSERT_OK(txn.Put("half", "of it"));
    const absl::Status refusal = mistake(txn);
    EXPECT_FALSE(refusal.ok());
    EXPECT_EQ(txn.Commit(), refusal);
  }
  EXPECT_EQ(Listing(*db_), "");
}

TEST_F(TransactionTest, RefusesALargeBatchOfWrites) {
  const std::string value(kMaxValueBytes, 'v');
  Transaction txn = db_->Begin();
  for (const char* key : {"a", "b", "c"}) ASSERT_OK(txn.Put(key, value));
  EXPECT_TRUE(HasCode(txn.Put("d", value), Code::kInvalidArgument, "over the limit of 1 GiB"));
  EXPECT_TRUE(HasCode(txn.Commit(), Code::kInvalidArgument, "a transaction of"));
}

TEST_F(TransactionTest, OutlivesItsDatabaseAndCannotCommitInAReadOnlyOne) {
  ASSERT_OK(db_->Put("k", "v"));
  ASSERT_OK_AND_ASSIGN(const auto follower, OpenAt("/db", {.read_only = true}));
  Transaction reading = follower->Begin();
  EXPECT_EQ(reading.Get("k").value(), "v");
  EXPECT_TRUE(HasCode(reading.Commit(), Code::kFailedPrecondition, "read-only"));

  Transaction txn = db_->Begin();
  EXPECT_EQ(txn.Get("k").value(), "v");
  db_.reset();
  EXPECT_TRUE(HasCode(txn.Get("k"), Code::kFailedPrecondition, "closed"));
  EXPECT_TRUE(HasCode(txn.Commit(), Code::kFailedPrecondition, "closed"));
}

TEST_F(TransactionTest, TransactRetriesConflictsButNotTheBodysErrors) {
  int runs = 0;
  ASSERT_OK(db_->Transact([&](Transaction& txn) {
    SIFTDB_RETURN_IF_ERROR(txn.Contains("k").status());
    // Its own thread's writes never wait for it.
    if (++runs < 12) SIFTDB_RETURN_IF_ERROR(db_->Put("k", "spoilt"));
    return txn.Put("runs", std::to_string(runs));
  }));
  EXPECT_EQ(Listing(*db_), "k=spoilt runs=12");
  const absl::Status own = absl::AbortedError("the body's own");
  EXPECT_EQ(db_->Transact(
                [&](Transaction& txn) { return txn.Delete("k").ok() ? own : absl::OkStatus(); }),
            own);
  EXPECT_EQ(Listing(*db_), "k=spoilt runs=12");
}

TEST_F(TransactionTest, TransactEndsIfWhatItReadsAlwaysExpires) {
  for (int life = 1; life < 100; ++life)
    ASSERT_OK(db_->Put(NumberedKey(life), "", {.time_to_live = life * 1ms}));
  int runs = 0;
  const auto slow_scan = [&](Transaction& txn) {
    ++runs;
    clock_.Advance(1ms);
    return txn.Scan({}, [](auto, auto) { return true; });
  };
  EXPECT_TRUE(HasCode(db_->Transact(slow_scan), Code::kAborted, "expired"));
  EXPECT_EQ(runs, 16);
}

}  // namespace
}  // namespace siftdb::test
