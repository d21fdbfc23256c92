// Conditional writes, sequence numbers, and reading a batch back.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/db/features/fixture.h"

namespace siftdb::test {
namespace {

using ConditionalWriteTest = FeatureTest;
using Keys = std::vector<std::string_view>;

TEST_F(ConditionalWriteTest, CompareAndSwapAndDeleteNeedTheExactValue) {
  EXPECT_FALSE(db_->CompareAndSwap("k", "", "1").value());
  EXPECT_FALSE(db_->CompareAndDelete("k", "").value());
  EXPECT_TRUE(db_->CompareAndSwap("k", std::nullopt, "").value());
  EXPECT_FALSE(db_->CompareAndSwap("k", std::nullopt, "2").value());
  EXPECT_TRUE(db_->CompareAndSwap("k", "", "3", {.time_to_live = 5ms}).value());
  EXPECT_FALSE(db_->CompareAndDelete("k", "33").value());
  EXPECT_EQ(Listing(*db_), "k=3");
  clock_.Advance(5ms);
  EXPECT_FALSE(db_->CompareAndSwap("k", "3", "4").value());
  ASSERT_OK(db_->Put("k", "5"));
  EXPECT_TRUE(db_->CompareAndDelete("k", "5").value());
  EXPECT_EQ(Listing(*db_), "");
}

TEST_F(ConditionalWriteTest, OfEqualKeysInABatchTheFirstWins) {
  ASSERT_OK(db_->Put("old", "0"));
  EXPECT_THAT(db_->MultiPutIfAbsent(Keys{"a", "old", "a", ""}, Keys{"1", "2", "3", "4"}).value(),
              testing::ElementsAre(true, false, false, true));
  EXPECT_THAT(db_->MultiPutIfAbsent(Keys{"a", "b"}).value(), testing::ElementsAre(false, true));
  EXPECT_THAT(db_->MultiPutIfAbsent({}).value(), testing::IsEmpty());
  EXPECT_TRUE(HasCode(db_->MultiPutIfAbsent(Keys{"c", "d"}, Keys{"1"}), Code::kInvalidArgument));
  EXPECT_TRUE(HasCode(db_->MultiPutIfAbsent(Keys{"c", std::string(kMaxKeyBytes + 1, 'k')}),
                      Code::kInvalidArgument));
  EXPECT_EQ(Listing(*db_), "=4 a=1 b= old=0");
}

TEST_F(ConditionalWriteTest, EveryCommitTellsItsNumber) {
  SequenceNumber number{};
  const WriteOptions tell = {.sequence = &number};
  WriteBatch two;
  two.Put("a", "");
  two.Put("b", "");
  ASSERT_OK(db_->Write(two, tell));
  EXPECT_EQ(number, SequenceNumber{2});
  const Snapshot snapshot = db_->GetSnapshot();
  ASSERT_OK(db_->Put("large", std::string(5000, 'v'), tell));
  ASSERT_OK(db_->PutIfAbsent("a", "", tell));
  EXPECT_EQ(number, SequenceNumber{3});
  ASSERT_OK(db_->DeleteRange("a", "b", tell));
  EXPECT_EQ(number, SequenceNumber{4});
  EXPECT_EQ(snapshot.sequence(), SequenceNumber{2});

  ASSERT_OK(db_->Checkpoint("/copy", &(number = {})));
  EXPECT_EQ(number, SequenceNumber{4});
  for (const bool read_only : {true, false})
    EXPECT_EQ(OpenAt("/copy", {.read_only = read_only}).value()->LastSequence(), number);
}

TEST_F(ConditionalWriteTest, ABatchIsReadBackAndAppendedWithItsFamiliesAndDeadlines) {
  using Kind = Mutation::Kind;
  ASSERT_OK_AND_ASSIGN(Family sums,
                       db_->CreateFamily("sums", {.merge_operator = CounterOperator()}));
  const Deadline soon = clock_.WallNow() + 5ms;
  WriteBatch first;
  first.Put("a", "1");
  first.Add({Kind::kPut, "brief", "2", soon});
  WriteBatch second;
  second.DeleteRange("x", "y");
  second.In(sums).Add({Kind::kMerge, "n", "3", soon});
  second.In(*db_).Delete("z");
  first.Append(second);
  first.Append(first);

  const Mutation expected[] = {{Kind::kPut, "a", "1"},
                               {Kind::kPut, "brief", "2", soon},
                               {Kind::kDeleteRange, "x", "y"},
                               {Kind::kMerge, "n", "3", soon, "sums"},
                               {Kind::kDelete, "z", "", {}, kDefaultFamily}};
  size_t count = 0;
  first.ForEach([&](const Mutation& mutation) { EXPECT_EQ(mutation, expected[count++ % 5]); });
  EXPECT_EQ(count, 10);
  EXPECT_EQ(first.Count(), 10);
  ASSERT_OK(db_->Write(first));
  EXPECT_EQ(Listing(*db_) + " " + Listing(sums), "a=1 brief=2 n=6");
  clock_.Advance(5ms);
  EXPECT_EQ(Listing(*db_) + Listing(sums), "a=1");

  second.Put(std::string(kMaxKeyBytes + 1, 'k'), "");
  first.Append(second);
  EXPECT_TRUE(HasCode(db_->Write(first), Code::kInvalidArgument, "a key of"));
}

}  // namespace
}  // namespace siftdb::test
