// Hints stay within the bounds that they are given.

#include <cstdint>
#include <string>
#include <vector>

#include "db/version/dead_spans.h"
#include "db/version/merge_memo.h"
#include "db/version/operand_window.h"
#include "gtest/gtest.h"
#include "siftdb/merge_operator.h"
#include "tests/support/model_generator.h"

namespace siftdb::test {
namespace {

using namespace internal;

TEST(HintMemory, SpansAreKeptAsLongAsTheFamilyCanHaveTheirKeys) {
  constexpr uint64_t kSpans = 5000;
  DeadSpans spans;
  for (uint64_t i = 0; i < kSpans; ++i)
    spans.Add({NumberedKey(2 * i), NumberedKey(2 * i + 1), {}, {}}, kSpans * DeadSpans::kMinKeys);
  for (uint64_t i = 0; i < 2 * kSpans; ++i)
    ASSERT_EQ(spans.Find(NumberedKey(i), {}, {}).has_value(), i % 2 == 0);
  EXPECT_LT(spans.memory_bytes(), 200 * kSpans);
  spans.Prune(0);
  EXPECT_TRUE(spans.empty());
}

TEST(HintMemory, AFullMemoKeepsTheKeyThatIsInUse) {
  constexpr size_t kLimitBytes = 100'000;
  MergeMemo memo;
  memo.Add("hot", {"1", {}, kNever}, kLimitBytes);
  int losses = 0;
  for (uint64_t i = 0; i < 5000; ++i) {
    memo.Add(NumberedKey(i), {"1", {}, kNever}, kLimitBytes);
    ASSERT_LE(memo.memory_bytes(), kLimitBytes);
    if (memo.Find("hot", {}).result != nullptr) continue;
    ++losses;
    memo.Add("hot", {"1", {}, kNever}, kLimitBytes);
  }
  EXPECT_LE(losses, 1);
  memo.Prune(0);
  EXPECT_EQ(memo.memory_bytes(), 0);
}

TEST(HintMemory, AWindowShedsWhatHasExpired) {
  constexpr uint64_t kLive = 500;
  const std::string payload(20, 'x');
  const auto append = AppendOperator();
  const auto operand = [&](uint64_t i) {
    return std::vector<Operand>{{Sequence{i}, WallTimeOf(i + kLive), payload}};
  };
  OperandWindow window(*append, operand(1), std::nullopt, {});
  for (uint64_t i = 2; i < 20 * kLive; ++i) {
    ASSERT_TRUE(window.Read(*append, {Sequence{i}, WallTimeOf(i)}, operand(i), Sequence{i - 1},
                            [](const OperandWindow::Recipe&) {}));
    ASSERT_LT(window.memory_bytes(), 16 * kLive * (sizeof(Operand) + payload.size()));
  }
}

}  // namespace
}  // namespace siftdb::test
