#include "bench/engines/filter_floor.h"

#include <algorithm>
#include <cstdint>
#include <random>

#include "bench/support/arithmetic.h"
#include "util/base/hash.h"

namespace siftdb::bench {

FilterFloor::FilterFloor(const Stats& tree) {
  std::mt19937_64 random(tree.tables);
  for (const LevelStats& level : tree.levels) {
    if (level.filter_bytes == 0) continue;
    // Level 0 has the runs that the others, with one each, do not account for.
    const auto deeper_runs = std::count_if(tree.levels.begin() + 1, tree.levels.end(),
                                           [](const LevelStats& each) { return each.tables > 0; });
    const uint64_t runs = &level == &tree.levels.front() ? tree.sorted_runs - deeper_runs : 1;
    for (uint64_t run = 0; run < runs; ++run) {
      std::vector<internal::KeyHash> hashes(level.keys / runs);
      std::ranges::generate(hashes, [&] { return internal::KeyHash{random()}; });
      filters_.push_back(
          internal::HashFilter::Build(internal::FilterDesign::kFuse, internal::OnePiece(hashes),
                                      Per(8 * level.filter_bytes, level.keys), random()));
    }
  }
}

[[gnu::flatten]] void FilterFloor::Run(Steps steps) {
  size_t maybes = 0;
  for (const Step& step : steps) {
    const internal::KeyHash hash = internal::HashKey(step.key());
    for (const internal::HashFilter& filter : filters_) maybes += filter.MayContain(hash) ? 1 : 0;
  }
  maybes_ += maybes;
}

}  // namespace siftdb::bench
