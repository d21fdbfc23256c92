// The figures mean something only if the work is as described and a wrong answer ends the run.

#include <gtest/gtest.h>
#include <snappy.h>

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "bench/compare/checked_session.h"
#include "bench/support/arithmetic.h"
#include "bench/workload/dataset.h"
#include "bench/workload/ycsb.h"

namespace siftdb::test {
namespace {

using bench::Dataset;
using bench::KeyShape;
using bench::Script;
using Map = std::map<std::string, std::string, std::less<>>;

constexpr size_t kKeys = 2000;

class MapClient {
 public:
  explicit MapClient(Map& map) : map_(map) {}

  void Put(std::string_view key, std::string_view value) { map_[std::string(key)] = value; }
  std::optional<std::string_view> Get(std::string_view key) {
    at_ = map_.find(key);
    return at_ == map_.end() ? std::nullopt : std::optional(value());
  }
  bool Seek(std::string_view key) {
    at_ = map_.lower_bound(key);
    return at_ != map_.end();
  }
  bool Next() { return ++at_ != map_.end(); }
  std::string_view key() const { return at_->first; }
  std::string_view value() const { return at_->second; }

 private:
  Map& map_;
  Map::iterator at_;
};

void RunOn(Map& map, const Script& script) {
  bench::CheckedSession<MapClient>(map).Run(script.steps());
}

TEST(HarnessTest, ScriptsExpectWhatAnOrderedMapAnswers) {
  using enum KeyShape;
  for (const KeyShape shape : {kNumbers, kBinary, kPrefixed, kMixed}) {
    Dataset dataset(shape, kKeys);
    Map map;
    RunOn(map, dataset.RandomFill());
    EXPECT_EQ(map.size(), kKeys);
    RunOn(map, dataset.MissingReads(kKeys));
    RunOn(map, dataset.Seeks(100, 10));
    bench::Ycsb ycsb(dataset);
    for (const auto& workload : bench::kYcsbWorkloads) RunOn(map, ycsb.MakeScript(workload, 500));
    RunOn(map, dataset.Inserts(kKeys));
    EXPECT_EQ(map.size(), 2 * kKeys);
    RunOn(map, dataset.FullScan());
  }
}

TEST(HarnessTest, NeighbouringValuesCompressToAboutHalf) {
  Dataset dataset(KeyShape::kNumbers, kKeys);
  const Script fill = dataset.SequentialFill();
  std::string block;
  for (const bench::Step& put : fill.steps().first(40)) block += put.value();
  std::string compressed;
  snappy::Compress(block.data(), block.size(), &compressed);
  EXPECT_NEAR(bench::Per(compressed.size(), block.size()), 0.55, 0.05);
}

TEST(HarnessDeathTest, AWrongAnswerEndsTheRun) {
  Dataset dataset(KeyShape::kNumbers, kKeys);
  Map right;
  RunOn(right, dataset.RandomFill());

  Map changed = right;
  changed.rbegin()->second.back() ^= 1;
  EXPECT_DEATH(RunOn(changed, dataset.HotReads(kKeys, kKeys)), "wrong answer");
  EXPECT_DEATH(RunOn(changed, dataset.FullScan()), "wrong answer");

  Map lacking = right;
  lacking.erase(lacking.begin());
  EXPECT_DEATH(RunOn(lacking, dataset.HotReads(kKeys, kKeys)), "wrong answer");
  EXPECT_DEATH(RunOn(lacking, dataset.FullScan()), "wrong answer");

  Map surplus = right;
  surplus["0000000000003999"] = "past the last stored key";
  EXPECT_DEATH(RunOn(surplus, dataset.MissingReads(kKeys)), "wrong answer");
  EXPECT_DEATH(RunOn(surplus, dataset.FullScan()), "wrong answer");
}

}  // namespace
}  // namespace siftdb::test
