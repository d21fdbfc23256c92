// Handles that outlive what made them, and errors that say which key they are about.

#include <optional>
#include <string>

#include "gtest/gtest.h"
#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

class HandlesTest : public FeatureTest {
 protected:
  void SetUp() override {
    ASSERT_OK(Reopen());
    one_ = db_->CreateFamily("one", {.merge_operator = CounterOperator()}).value();
    two_ = db_->CreateFamily("two").value();
  }

  std::optional<Family> one_;
  std::optional<Family> two_;
};

TEST_F(HandlesTest, APartWritesToItsOwnFamilyWhateverBecomesOfTheBatchsContents) {
  using Upset = void (*)(WriteBatch&);
  int round = 0;
  for (const Upset upset : std::initializer_list<Upset>{
           [](WriteBatch& batch) { batch.Clear(); }, [](WriteBatch& batch) { batch = {}; },
           [](WriteBatch& batch) { const WriteBatch taken = std::move(batch); },
           [](WriteBatch& batch) {
             const WriteBatch empty;
             batch = empty;
           }}) {
    const std::string value = std::to_string(++round);
    WriteBatch batch;
    WriteBatch::Part part = batch.In(*two_);
    part.Put("lost", "");
    upset(batch);
    batch.In(*one_).Put("a", value);
    part.Put("b", value);
    ASSERT_OK(db_->Write(batch));
    EXPECT_EQ(Listing(*one_), "a=" + value);
    EXPECT_EQ(Listing(*two_), "b=" + value);
  }
}

TEST_F(HandlesTest, APartOfADestroyedBatchTouchesNoCopyOfIt) {
  std::optional<WriteBatch> batch(std::in_place);
  WriteBatch::Part part = batch->In(*two_);
  const WriteBatch copy = *batch;
  batch.reset();
  part.Put("k", "v");
  EXPECT_EQ(copy.Count(), 0);
}

TEST_F(HandlesTest, APinnedValueKeepsOnlyItsOwnBytes) {
  ASSERT_OK(Fill(0, 2000));
  ASSERT_OK(db_->Compact());
  ASSERT_OK(db_->Put("hot", "in memory"));
  const PinnedValue buffered = db_->GetPinned("hot").value();
  const PinnedValue stored = db_->GetPinned(NumberedKey(7)).value();
  ASSERT_OK(db_->DeleteRange("", "z"));
  ASSERT_OK(Settle());
  EXPECT_EQ(BytesOnDisk(".sst"), 0);
  db_.reset();
  EXPECT_EQ(buffered.value(), "in memory");
  EXPECT_EQ(stored.value(), model_[NumberedKey(7)]);
}

TEST_F(HandlesTest, EveryErrorAboutAKeyNamesItAndItsFamily) {
  const std::string key = "bad\n" + std::string(200, 'k');
  const std::string named = "key \"bad\\n" + std::string(96, 'k') + "\"... in family \"one\"";
  const std::string too_long = key + std::string(kMaxKeyBytes, 'k');
  ASSERT_OK(one_->Put(key, "no number"));
  ASSERT_OK(one_->Merge(key, "1"));
  const std::string_view keys[] = {key};
  WriteBatch unnamed;
  unnamed.Delete(too_long);
  WriteBatch in_one;
  in_one.In(*one_).Put(too_long, "");
  WriteBatch bad_operand;
  bad_operand.In(*one_).Merge(key, "x");
  for (const absl::Status& status :
       {one_->Get(key).status(), one_->Contains(key).status(), one_->MultiGet(keys).status(),
        one_->Scan({}, [](std::string_view, std::string_view) { return true; }),
        one_->PutIfAbsent(key, "").status(), one_->Merge(key, "x"), one_->Put(too_long, ""),
        one_->Get(too_long).status(), one_->DeleteRange(key, "a"), one_->Write(unnamed),
        db_->Write(in_one), db_->Write(bad_operand)}) {
    EXPECT_TRUE(HasCode(status, Code::kInvalidArgument, named));
  }
  EXPECT_TRUE(
      HasCode(two_->Merge("k", "1"), Code::kFailedPrecondition, "key \"k\" in family \"two\""));
}

TEST_F(HandlesTest, SeveralDatabasesMakeOnePrometheusPage) {
  ASSERT_OK(db_->Put("k", "v"));
  ASSERT_OK(db_->Flush());
  const std::string page = ToPrometheus({{"a", db_->GetStats()}, {"b", two_->GetStats()}});
  const std::string heading = "# TYPE siftdb_flushes_total counter\n";
  EXPECT_NE(
      page.find(heading +
                "siftdb_flushes_total{database=\"a\"} 1\nsiftdb_flushes_total{database=\"b\"} 0\n"),
      std::string::npos);
  EXPECT_EQ(page.find(heading), page.rfind(heading));
}

}  // namespace
}  // namespace siftdb::test
