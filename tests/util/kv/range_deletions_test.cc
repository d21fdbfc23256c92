#include "util/kv/range_tombstones.h"

#include <deque>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "util/kv/expiry_forecast.h"

namespace siftdb::test {
namespace {

using namespace internal;

TEST(RangeTombstones, AnswerAsAPlainListWould) {
  std::mt19937_64 random(1);
  std::vector<std::string> keys = {""};
  for (int i = 100; i < 200; ++i) keys.push_back("key" + std::to_string(i));
  std::vector<RangeTombstone> list;
  RangeTombstones indexed;
  const auto newest = [&](std::string_view key, Sequence limit) {
    Sequence found{};
    for (const RangeTombstone& each : list) {
      if (each.begin <= key && key < each.end && each.sequence <= limit) found = each.sequence;
    }
    return found;
  };

  while (list.size() < 150) {
    std::vector<RangeTombstone> added(1 + random() % 4);
    for (RangeTombstone& each : added) {
      const size_t begin = random() % (keys.size() - 1);
      const size_t end =
          std::min(keys.size() - 1, begin + 1 + random() % (random() % 8 == 0 ? 100 : 4));
      each = list.emplace_back(RangeTombstone{keys[begin], keys[end], Sequence{list.size() + 1}});
    }
    indexed.Add(added);
    ASSERT_EQ(indexed.count(), list.size());

    for (const Sequence limit : {kMaxSequence, Sequence{random() % list.size()}}) {
      CoverageCursor forward(indexed, limit);
      CoverageCursor backward(indexed, limit);
      for (size_t i = 0; i < keys.size(); ++i) {
        const std::string& mirror = keys[keys.size() - 1 - i];
        ASSERT_EQ(indexed.Newest(keys[i], limit), newest(keys[i], limit)) << keys[i];
        ASSERT_EQ(forward.At(keys[i]).sequence, newest(keys[i], limit)) << keys[i];
        ASSERT_EQ(backward.At(mirror).sequence, newest(mirror, limit)) << mirror;
        const auto some = std::span(keys).subspan(i, std::min(1 + i % 7, keys.size() - i));
        const Sequence since{random() % list.size()};
        ASSERT_EQ(indexed.CoverAll({some.front(), some.back()}, since, limit),
                  std::ranges::all_of(some, [&](auto& key) { return newest(key, limit) > since; }))
            << keys[i];
      }
    }
  }
}

TEST(RangeTombstones, NestedRangesDoNotTakeQuadraticSpace) {
  constexpr size_t kCount = 5000;
  std::deque<std::string> ends;
  std::vector<RangeTombstone> nested(kCount);
  for (size_t i = 0; i < kCount; ++i)
    nested[i] = {"", ends.emplace_back(std::to_string(kCount * 2 + i)), Sequence{i + 1}};
  EXPECT_LT(RangeIndex(nested).memory_bytes(), 400 * kCount);
}

TEST(ExpiryForecast, SaysWhenAQuarterOrAllThatEverWillHasExpired) {
  ExpiryForecast forecast;
  EXPECT_EQ(forecast.StaleAt(0), kNever);
  // Every other entry lasts far longer, which must not hide the rest.
  for (uint64_t i = 0; i < 10'000; ++i) forecast.Add(WallTimeOf(i % 2 == 0 ? i : 1'000'000), 100);
  EXPECT_NEAR(StoredTime(forecast.StaleAt(1'000'000)), 5000, 2000);
  EXPECT_EQ(forecast.StaleAt(10'000'000), WallTimeOf(1'000'000));
  EXPECT_EQ(forecast.StaleAt(100'000'000), kNever);
}

}  // namespace

}  // namespace siftdb::test
