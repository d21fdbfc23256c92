// Reading what a long transaction has written itself: the answers, and what they cost.

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "tests/db/features/fixture.h"
#include "tests/support/model_generator.h"

namespace siftdb::test {
namespace {

using OwnWritesTest = FeatureTest;

TEST_F(OwnWritesTest, TakingKeysFromEitherEndDoesNotWalkThoseTakenBefore) {
  constexpr uint64_t kKeys = 1000;
  for (uint64_t i = 0; i < kKeys; ++i) ASSERT_OK(db_->Put(NumberedKey(i), std::string(1000, 'v')));
  ASSERT_OK(db_->Flush());
  Transaction txn = db_->Begin();
  for (uint64_t taken = 0; taken < kKeys; ++taken) {
    Iterator it = txn.NewIterator();
    const bool takes_first = taken % 2 == 0;
    takes_first ? it.SeekToFirst() : it.SeekToLast();
    ASSERT_EQ(it.key(), NumberedKey(takes_first ? taken / 2 : kKeys - 1 - taken / 2));
    ASSERT_OK(txn.Delete(it.key()));
  }
  EXPECT_LT(db_->GetStats().data_block_reads, 5 * kKeys);
}

class CountingAppender : public MergeOperator {
 public:
  std::string_view name() const override { return "test.counting"; }
  absl::Status Apply(std::string_view /*key*/, std::string_view operand, bool /*exists*/,
                     std::string& value) const override {
    ++calls;
    value += operand;
    return absl::OkStatus();
  }

  mutable size_t calls = 0;
};

TEST_F(OwnWritesTest, AReadAfterEachMergeDoesNotApplyThemAllAgain) {
  const auto appender = std::make_shared<CountingAppender>();
  ASSERT_OK_AND_ASSIGN(Family lists, db_->CreateFamily("lists", {.merge_operator = appender}));
  ASSERT_OK(lists.Put("k", "stored"));
  Transaction txn = db_->Begin();
  std::string expected = "stored";
  for (int i = 0; i < 1000; ++i) {
    ASSERT_OK(txn.In(lists).Merge("k", absl::StrCat(i)));
    ASSERT_EQ(txn.In(lists).Get("k").value(), expected += absl::StrCat(i));
  }
  EXPECT_LT(appender->calls, 10'000);
}

// Iterators of every age and with bounds, over long runs of deletions and of operands.
TEST_F(OwnWritesTest, AgreeWithAMap) {
  constexpr uint64_t kKeys = 120;
  using Rows = std::map<std::string, std::string>;
  ASSERT_OK_AND_ASSIGN(Family lists,
                       db_->CreateFamily("lists", {.merge_operator = AppendOperator()}));
  Rows stored;
  for (uint64_t i = 0; i < kKeys; i += 1 + i % 2)
    ASSERT_OK(lists.Put(NumberedKey(i), stored[NumberedKey(i)] = "stored"));

  for (uint64_t seed = 0; seed < 10; ++seed) {
    ModelGenerator random(seed);
    Transaction txn = db_->Begin();
    TransactionPart part = txn.In(lists);
    Rows rows = stored;
    std::deque<std::pair<Iterator, Rows>> views;
    for (int step = 0; step < 600; ++step) {
      const uint64_t first = random.Below(kKeys);
      const std::string key = NumberedKey(first);
      if (random.OneIn(6)) {
        for (uint64_t i = first; i < first + 15; ++i) {
          ASSERT_OK(part.Delete(NumberedKey(i)));
          rows.erase(NumberedKey(i));
        }
      } else if (random.OneIn(2)) {
        ASSERT_OK(part.Put(key, rows[key] = absl::StrCat(step)));
      } else {
        for (uint64_t left = random.Below(30); left > 0; --left, rows[key] += "+")
          ASSERT_OK(part.Merge(key, "+"));
      }

      const std::string lower = NumberedKey(random.Below(kKeys / 3));
      const std::string upper = NumberedKey(kKeys + 15 - random.Below(kKeys / 3));
      views.emplace_back(part.NewIterator({.lower_bound = lower, .upper_bound = upper}),
                         Rows(rows.lower_bound(lower), rows.lower_bound(upper)));
      if (views.size() > 8) views.pop_front();
      for (auto& [it, seen] : views) {
        const std::string target = NumberedKey(random.Below(kKeys));
        auto row = seen.lower_bound(target);
        it.Seek(target);
        for (int move = 0; move < 3 && row != seen.end(); ++move) {
          ASSERT_TRUE(it.Valid());
          ASSERT_EQ(it.key(), row->first);
          ASSERT_EQ(it.value(), row->second);
          const bool goes_back = random.OneIn(2);
          goes_back ? it.Prev() : it.Next();
          row = !goes_back ? std::next(row) : row == seen.begin() ? seen.end() : std::prev(row);
        }
        ASSERT_EQ(it.Valid(), row != seen.end());
      }
    }
  }
}

}  // namespace
}  // namespace siftdb::test
