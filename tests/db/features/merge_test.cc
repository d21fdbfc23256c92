// Merge operators: the built-in ones, their stored names, and their failures.

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

// Brackets the value so far, so the result shows the order of the calls. Fails on "bad".
class BracketOperator final : public MergeOperator {
 public:
  explicit BracketOperator(std::string name) : name_(std::move(name)) {}

  std::string_view name() const override { return name_; }
  int calls() const { return calls_; }

  absl::Status Apply(std::string_view /*key*/, std::string_view operand, bool exists,
                     std::string& value) const override {
    ++calls_;
    if (operand == "bad") return absl::OutOfRangeError("a bad operand");
    if (operand == "lost") return absl::NotFoundError("");
    value = (exists ? "(" + value + ")" : "").append(operand);
    return absl::OkStatus();
  }

 private:
  std::string name_;
  mutable std::atomic<int> calls_ = 0;
};

Options WithBrackets(const std::string& name = "brackets") {
  return {.merge_operator = std::make_shared<BracketOperator>(name)};
}

using MergeTest = FeatureTest;

TEST_F(MergeTest, TheCounterAddsAndWrapsAround) {
  ASSERT_OK(Reopen({.merge_operator = CounterOperator()}));
  ASSERT_OK(db_->Merge("absent", "-20"));
  ASSERT_OK(db_->Put("full", "9223372036854775807"));
  ASSERT_OK(db_->Merge("full", "1"));
  EXPECT_EQ(Listing(*db_), "absent=-20 full=-9223372036854775808");
}

TEST_F(MergeTest, TheCounterRefusesWhatIsNotANumber) {
  ASSERT_OK(Reopen({.merge_operator = CounterOperator()}));
  for (const char* operand : {"", "one", "1x", "1.5", "-", "9223372036854775808"}) {
    WriteBatch batch;
    batch.Put("k", "1");
    batch.Merge("k", operand);
    EXPECT_TRUE(HasCode(db_->Write(batch), Code::kInvalidArgument)) << operand;
    EXPECT_TRUE(HasCode(db_->Merge("k", operand), Code::kInvalidArgument)) << operand;
  }
  EXPECT_EQ(Listing(*db_), "");
  ASSERT_OK(db_->Put("k", "text"));
  ASSERT_OK(db_->Merge("k", "1"));
  EXPECT_FALSE(db_->Get("k").ok() || absl::IsNotFound(db_->Get("k").status()));
}

TEST_F(MergeTest, AppendSeparatesOnlyFromAValueAndIsFoundByItsStoredName) {
  ASSERT_OK(Reopen({.merge_operator = AppendOperator(";")}));
  ASSERT_OK(db_->Put("empty", ""));
  ASSERT_OK(db_->Merge("empty", "x"));
  ASSERT_OK(db_->Merge("new", "x"));
  ASSERT_OK(Reopen());
  ASSERT_OK(db_->Merge("new", "y"));
  EXPECT_EQ(Listing(*db_), "empty=;x new=x;y");
  EXPECT_TRUE(HasCode(Reopen({.merge_operator = AppendOperator(",")}), Code::kInvalidArgument));
}

TEST_F(MergeTest, OperandsApplyOldestFirstAcrossTablesAndStopAtDeletions) {
  ASSERT_OK(Reopen(WithBrackets()));
  for (const char* key : {"kept", "deleted", "range"}) ASSERT_OK(db_->Put(key, "0"));
  for (const char* operand : {"1", "2", "3"}) {
    ASSERT_OK(db_->Flush());
    for (const char* key : {"kept", "deleted", "range"}) ASSERT_OK(db_->Merge(key, operand));
    if (*operand != '1') continue;
    ASSERT_OK(db_->Delete("deleted"));
    ASSERT_OK(db_->DeleteRange("r", "s"));
  }
  EXPECT_EQ(Listing(*db_), "deleted=(2)3 kept=(((0)1)2)3 range=(2)3");
  EXPECT_FALSE(db_->PutIfAbsent("deleted", "").value());
  ASSERT_OK(db_->Compact());
  EXPECT_EQ(Listing(*db_), "deleted=(2)3 kept=(((0)1)2)3 range=(2)3");
}

TEST_F(MergeTest, MultiGetMergesARepeatedKeyOnce) {
  const auto brackets = std::make_shared<BracketOperator>("brackets");
  ASSERT_OK(Reopen({.merge_operator = brackets}));
  ASSERT_OK(db_->Merge("", "1"));
  ASSERT_OK(db_->Merge("b", "2"));
  const std::vector<std::string_view> keys = {"b", "", "absent", "b", ""};
  EXPECT_EQ(db_->MultiGet(keys).value(),
            (std::vector<std::optional<std::string>>{"2", "1", std::nullopt, "2", "1"}));
  EXPECT_EQ(brackets->calls(), 2);
}

TEST_F(MergeTest, AWrongOperatorIsRefusedByName) {
  ASSERT_OK(Reopen(WithBrackets()));
  ASSERT_OK(db_->CreateFamily("f", {.merge_operator = WithBrackets().merge_operator}));
  EXPECT_TRUE(HasCode(db_->OpenFamily("f", {.merge_operator = CounterOperator()}),
                      Code::kInvalidArgument, "brackets"));
  ASSERT_OK(Reopen());  // which must not forget the name
  EXPECT_TRUE(HasCode(Reopen(WithBrackets("other")), Code::kInvalidArgument, "brackets"));
  EXPECT_TRUE(HasCode(Reopen({.read_only = true, .merge_operator = CounterOperator()}),
                      Code::kInvalidArgument, "brackets"));
  EXPECT_TRUE(HasCode(OpenAt("/new", WithBrackets("")), Code::kInvalidArgument));
  EXPECT_OK(Reopen(WithBrackets()));
}

TEST_F(MergeTest, WithoutItsOperatorOnlyTheKeysThatNeedItFail) {
  EXPECT_TRUE(HasCode(db_->Merge("k", "1"), Code::kFailedPrecondition));
  ASSERT_OK(Reopen(WithBrackets()));
  ASSERT_OK(db_->Put("merged", "0"));
  ASSERT_OK(db_->Put("plain", "0"));
  ASSERT_OK(db_->Flush());
  ASSERT_OK(db_->Merge("merged", "1"));

  ASSERT_OK(ReopenFrom(files_.AfterKill()));
  ASSERT_OK(db_->Compact());
  EXPECT_TRUE(HasCode(db_->Merge("k", "1"), Code::kFailedPrecondition, "brackets"));
  EXPECT_TRUE(HasCode(db_->Get("merged"), Code::kFailedPrecondition, "brackets"));
  EXPECT_TRUE(HasCode(CheckScan(*db_, model_, {}, 1), Code::kFailedPrecondition, "brackets"));
  EXPECT_EQ(Listing(*db_, {.prefix = "p"}), "plain=0");

  ASSERT_OK(Reopen(WithBrackets()));
  EXPECT_EQ(Listing(*db_), "merged=(0)1 plain=0");
}

TEST_F(MergeTest, AFailingOperatorFailsReadsOfItsKeyAndNothingElse) {
  ASSERT_OK(Reopen(WithBrackets()));
  ASSERT_OK(db_->Put("k", "0"));
  const Snapshot before = db_->GetSnapshot();
  ASSERT_OK(db_->Merge("k", "bad"));
  ASSERT_OK(db_->Merge("k", "1"));
  ASSERT_OK(db_->Compact());
  std::string value = "as it was";
  EXPECT_TRUE(HasCode(db_->Get("k", &value), Code::kOutOfRange, "a bad operand"));
  EXPECT_EQ(value, "as it was");
  EXPECT_TRUE(HasCode(db_->MultiGet(std::vector<std::string_view>{"k"}), Code::kOutOfRange));
  EXPECT_TRUE(HasCode(CheckScan(*db_, model_, {}, 1), Code::kOutOfRange));
  EXPECT_EQ(Listing(*db_, {.snapshot = &before}), "k=0");
  ASSERT_OK(db_->Put("k", "mended"));
  EXPECT_EQ(Listing(*db_), "k=mended");
}

TEST_F(MergeTest, AnOperatorsNotFoundDoesNotPassForAnAbsentKey) {
  ASSERT_OK(Reopen(WithBrackets()));
  ASSERT_OK(db_->Merge("k", "lost"));
  EXPECT_FALSE(db_->Get("k").ok() || absl::IsNotFound(db_->Get("k").status()));
}

TEST_F(MergeTest, OperandsAreCombinedAboveAValueInAnOlderTable) {
  ASSERT_OK(Reopen({.compression = Compression::kNone, .merge_operator = CounterOperator()}));
  ASSERT_OK(db_->Put("n", "1000000"));
  ASSERT_OK(db_->Flush());
  for (int i = 0; i < 5000; ++i) ASSERT_OK(db_->Merge("n", "1"));
  ASSERT_OK(db_->Flush());
  EXPECT_LT(BytesOnDisk(".sst"), 2000);
  EXPECT_EQ(Listing(*db_), "n=1005000");
}

TEST_F(MergeTest, AFamilysOperatorCanBeHandedInWhenNothingCanBeStored) {
  const FamilyOptions options = {.merge_operator = std::make_shared<BracketOperator>("brackets")};
  ASSERT_OK(db_->CreateFamily("f", options)->Merge("k", "1"));
  const std::string merged = db_->OpenFamily("f")->Get("k").value();
  ASSERT_OK(db_->Close());

  ASSERT_OK_AND_ASSIGN(const auto reader, OpenAt("/db", {.read_only = true}));
  const Snapshot before = reader->GetSnapshot();
  EXPECT_EQ(reader->OpenFamily("f", options)->Get("k", {.snapshot = &before}).value_or(""), merged);

  files_.SetCapacity(files_.UsedBytes());
  ASSERT_OK(Reopen());
  ASSERT_FALSE(db_->GetStats().write_error.ok());
  ASSERT_OK_AND_ASSIGN(Family family, db_->OpenFamily("f", options));
  EXPECT_EQ(family.Get("k").value_or(""), merged);
}

}  // namespace
}  // namespace siftdb::test
