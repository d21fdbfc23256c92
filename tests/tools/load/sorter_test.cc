// The external sort, and so the merge queue, against a map.

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "db/read/merge_queue.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_directory.h"

namespace siftdb::test {
namespace {

TEST(Sorter, GivesEachKeyOnceWithItsLastValue) {
  const TempDirectory directory;
  const auto sorter = admin::Sorter::Create(1 << 20, directory.path());
  std::mt19937 chance(1);
  std::map<std::string, std::string> expected;
  for (int row = 0; row < 60'000; ++row) {
    const std::string key = absl::StrCat(chance() % 20'000);
    ASSERT_OK(sorter->Add(key, expected[key] = absl::StrCat(row)));
  }
  std::vector<std::pair<const std::string, std::string>> sorted;
  ASSERT_OK(sorter->Drain([&](std::string_view key, std::string_view value) {
    sorted.emplace_back(key, value);
    return absl::OkStatus();
  }));
  EXPECT_TRUE(std::ranges::equal(sorted, expected));
}

struct ListSource : internal::MergeSource {
  std::vector<std::string> keys;
  size_t next = 0;

  bool Move() {
    if (next == keys.size()) return false;
    key = keys[next++];
    return true;
  }
};

TEST(MergeQueue, GivesTheSourcesOfEachKeyNewestFirst) {
  using Holders = std::vector<const ListSource*>;
  std::mt19937 chance(1);
  for (const size_t count : {1, 3, 16, 17, 300}) {
    for (const auto direction : {internal::Direction::kForward, internal::Direction::kBackward}) {
      std::vector<ListSource> sources(count);
      std::vector<std::pair<std::string, Holders>> expected;
      for (int step = 0; step < 500; ++step) {
        const std::string key =
            absl::StrCat(direction == internal::Direction::kForward ? 1000 + step : 2000 - step);
        Holders holders;
        for (ListSource& source : sources) {
          if (chance() % count > 2) continue;
          source.keys.push_back(key);
          holders.push_back(&source);
        }
        if (!holders.empty()) expected.emplace_back(key, holders);
      }

      internal::MergeQueue<ListSource> queue(count);
      queue.Restart(direction);
      for (ListSource& source : sources) {
        if (source.Move()) queue.Add(source);
      }
      decltype(expected) merged;
      for (; !queue.empty(); queue.Advance([](ListSource& source) { return source.Move(); })) {
        merged.emplace_back(queue.front().key, Holders());
        queue.ForEachAtFront([&](const ListSource& source) {
          merged.back().second.push_back(&source);
          return true;
        });
      }
      EXPECT_EQ(merged, expected) << count;
    }
  }
}

}  // namespace
}  // namespace siftdb::test
