// Which writes conflict with which reads.

#include <array>
#include <fstream>
#include <string>
#include <tuple>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

// One step of either side, as in "get b" or "delete_range a c".
class ConflictTest : public FeatureTest {
 protected:
  static std::vector<std::string> Words(const std::string& step) {
    return absl::StrSplit(step, ' ');
  }

  static absl::Status Read(Transaction& txn, const std::string& step) {
    const std::vector<std::string> word = Words(step);
    if (word[0] == "get") return txn.Contains(word[1]).status();
    if (word[0] == "put") return txn.Put(word[1], "1");
    Iterator it = txn.NewIterator({.lower_bound = word[1], .upper_bound = word[2]});
    word[0] == "last" ? it.SeekToLast() : it.SeekToFirst();
    while (word[0] == "scan" && it.Valid()) it.Next();
    return it.status();
  }

  absl::Status Write(const std::string& step) {
    const std::vector<std::string> word = Words(step);
    if (word[0] == "put") return db_->Put(word[1], "1");
    if (word[0] == "unlogged") return db_->Put(word[1], "1", {.skip_log = true});
    if (word[0] == "delete") return db_->Delete(word[1]);
    if (word[0] == "merge") return db_->Merge(word[1], "1");
    if (word[0] == "delete_range") return db_->DeleteRange(word[1], word[2]);
    const TempDirectory directory;
    SIFTDB_ASSIGN_OR_RETURN(TableWriter table, TableWriter::Create(directory.path() / "t"));
    SIFTDB_RETURN_IF_ERROR(table.Put(word[1], "1"));
    SIFTDB_RETURN_IF_ERROR(table.Finish());
    files_.WriteFile("/t",
                     (std::stringstream() << std::ifstream(directory.path() / "t").rdbuf()).str());
    return db_->Ingest({"/t"});
  }
};

TEST_F(ConflictTest, NoFlushOrCompactionHidesOrInventsOne) {
  // The keys are b, d and f.
  const std::tuple<std::string, std::string, bool> cases[] = {
      {"get b", "put b", true},
      {"get b", "put c", false},
      {"get b", "delete b", true},
      {"get b", "merge b", true},
      {"get b", "unlogged b", true},
      {"get b", "ingest b", true},
      {"get b", "ingest c", false},
      {"get b", "delete_range a c", true},
      {"get b", "delete_range a b", false},
      {"get c", "put c", true},
      {"get c", "ingest c", true},
      {"get c", "put c,delete c", true},
      {"get c", "delete_range a z", false},
      {"get c", "put c,delete_range c d", false},
      {"get c", "delete_range c d,put c", true},
      {"put b", "put b", false},
      {"put b,get b", "put b", false},
      {"get b,put b", "put b", true},
      {"scan b e", "put c", true},
      {"scan b e", "put dd", true},
      {"scan b e", "put a,put e", false},
      {"scan b e", "ingest c", true},
      {"scan b e", "delete_range cc z", true},
      {"scan b e", "delete_range c d,delete_range dd z", false},
      {"scan x z", "put y", true},
      {"scan a c,scan e g", "put d", false},
      {"scan a c,scan e g,scan b f", "put d", true},
      {"first a z", "put a", true},
      {"first a z", "put c", false},
      {"last a z", "put g", true},
      {"last a z", "put e", false},
  };
  for (const auto& [reads, writes, conflicts] : cases) {
    for (const std::string upkeep : {"none", "flush", "compact", "compact before"}) {
      SCOPED_TRACE(absl::StrCat(reads, " | ", writes, " | ", upkeep));
      ASSERT_OK(Recreate({.merge_operator = CounterOperator()}));
      for (const char* key : {"b", "d", "f"}) ASSERT_OK(db_->Put(key, "1"));
      if (upkeep == "compact before") {
        ASSERT_OK(db_->Compact());
      }
      Transaction txn = db_->Begin();
      for (const auto step : absl::StrSplit(reads, ',')) ASSERT_OK(Read(txn, std::string(step)));
      ASSERT_OK(txn.Put("zz", "1"));
      for (const auto step : absl::StrSplit(writes, ',')) ASSERT_OK(Write(std::string(step)));
      if (upkeep != "none") {
        ASSERT_OK(upkeep == "flush" ? db_->Flush() : db_->Compact());
      }
      EXPECT_TRUE(HasCode(txn.Commit(), conflicts ? Code::kAborted : Code::kOk));
      EXPECT_EQ(db_->Contains("zz").value(), !conflicts);
    }
  }
}

TEST_F(ConflictTest, LostUpdate) {
  ASSERT_OK(db_->Put("count", "1"));
  std::array txns = {db_->Begin(), db_->Begin()};
  for (Transaction& txn : txns) ASSERT_OK(txn.Put("count", txn.Get("count").value() + "+1"));
  EXPECT_OK(txns[0].Commit());
  EXPECT_TRUE(HasCode(txns[1].Commit(), Code::kAborted, "\"count\""));
  EXPECT_EQ(Listing(*db_), "count=1+1");
}

TEST_F(ConflictTest, WriteSkewAcrossFamilies) {
  ASSERT_OK_AND_ASSIGN(Family other, db_->CreateFamily("other"));
  ASSERT_OK(db_->Put("on call", ""));
  ASSERT_OK(other.Put("on call", ""));
  std::array txns = {db_->Begin(), db_->Begin()};
  ASSERT_TRUE(txns[0].In(other).Contains("on call").value());
  ASSERT_OK(txns[0].Delete("on call"));
  ASSERT_TRUE(txns[1].Contains("on call").value());
  ASSERT_OK(txns[1].In(other).Delete("on call"));
  EXPECT_OK(txns[0].Commit());
  EXPECT_TRUE(HasCode(txns[1].Commit(), Code::kAborted));
}

TEST_F(ConflictTest, Phantom) {
  std::array txns = {db_->Begin(), db_->Begin()};
  for (Transaction& txn : txns) {
    ASSERT_OK(txn.Scan({.prefix = "room 7/"}, [](auto, auto) { return ADD_FAILURE(), false; }));
    ASSERT_OK(txn.Put(&txn == txns.data() ? "room 7/first" : "room 7/second", ""));
  }
  EXPECT_OK(txns[0].Commit());
  EXPECT_TRUE(HasCode(txns[1].Commit(), Code::kAborted, "room 7/first"));
}

TEST_F(ConflictTest, AKeyThatHasExpiredSinceItWasRead) {
  for (const std::string reads : {"get b", "scan a c", "get d"}) {
    for (const auto passed : {9ms, 10ms}) {
      ASSERT_OK(db_->Put("b", "1", {.time_to_live = 10ms}));
      Transaction txn = db_->Begin();
      ASSERT_OK(Read(txn, reads));
      clock_.Advance(passed);
      const bool conflicts = reads != "get d" && passed == 10ms;
      EXPECT_TRUE(HasCode(txn.Commit(), conflicts ? Code::kAborted : Code::kOk)) << reads;
    }
  }
}

TEST_F(ConflictTest, ADroppedFamily) {
  ASSERT_OK_AND_ASSIGN(const Family gone, db_->CreateFamily("gone"));
  std::array txns = {db_->Begin(), db_->Begin(), db_->Begin()};
  for (const int reader : {0, 1}) ASSERT_OK(txns[reader].In(gone).Contains("k"));
  for (const int writer : {1, 2}) ASSERT_OK(txns[writer].In(gone).Put("k", ""));
  ASSERT_OK(db_->DropFamily("gone"));
  ASSERT_OK(db_->CreateFamily("gone"));
  EXPECT_TRUE(HasCode(txns[0].Commit(), Code::kAborted, "dropped"));
  EXPECT_TRUE(HasCode(txns[1].Commit(), Code::kAborted, "dropped"));
  EXPECT_TRUE(HasCode(txns[2].Commit(), Code::kFailedPrecondition, "dropped"));
}

}  // namespace
}  // namespace siftdb::test
