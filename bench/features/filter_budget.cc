// The store's spread of filter bits over its runs, against the same memory spread evenly.
//
// The store has no setting for even bits. So each level gets a twin: a real Bloom filter, like
// its own, at the bits a key that the whole tree is measured to have. The twin is asked about as
// many absent keys as the level's own filters were, and each that it lets through would have cost a
// block read.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "bench/features/rows.h"
#include "bench/features/scratch_database.h"
#include "bench/support/arithmetic.h"
#include "bench/support/filters.h"
#include "bench/workload/dataset.h"

namespace siftdb::bench {
namespace {

// What misses have read in vain.
struct Waste {
  uint64_t misses = 0;
  uint64_t blocks = 0;
  uint64_t blocks_with_even_bits = 0;
};

// The blocks that even bits would have wasted on the misses between two readings of the stats.
uint64_t WastedWithEvenBits(const Stats& before, const Stats& after, std::mt19937_64& random) {
  // A smaller twin would be rounded up to well over its bits, and so flatter the even spread.
  constexpr uint64_t kLeastTwinKeys = 20'000;
  const auto new_hash = [&] { return internal::KeyHash{random()}; };
  uint64_t wasted = 0;
  for (size_t level = 0; level < after.levels.size(); ++level) {
    if (after.levels[level].keys == 0) continue;
    std::vector<internal::KeyHash> stored(std::max(after.levels[level].keys, kLeastTwinKeys));
    std::ranges::generate(stored, new_hash);
    const internal::Bloom twin = MakeFilter(stored, FilterBitsPerKey(after), random());
    const uint64_t checks = after.levels[level].filter_checks - before.levels[level].filter_checks;
    for (uint64_t check = 0; check < checks; ++check) wasted += twin.MayContain(new_hash()) ? 1 : 0;
  }
  return wasted;
}

size_t LevelsInUse(const Stats& stats) {
  return std::ranges::count_if(stats.levels,
                               [](const LevelStats& level) { return level.tables > 0; });
}

}  // namespace

// Level 0 fills and empties as writes arrive, so the tree is looked at after each of several
// flushes. Small write buffers make it deep.
void MeasureFilterBudget(const Settings& settings) {
  constexpr size_t kLooks = 8;
  const Options options = {.write_buffer_size = settings.Scaled(256 << 10, kMinWriteBufferBytes),
                           .filter_kind = FilterKind::kBloom};
  const double budget = options.filter_bits_per_key;
  const size_t puts_per_look = settings.Scaled(1500, 100);
  Dataset dataset(settings.shape, settings.Scaled(1'000'000));
  const Script fill = dataset.RandomFill();
  const Steps last_puts = fill.steps().last(kLooks * puts_per_look);
  ScratchDatabase db(settings, options);
  db.Load(fill.steps().first(dataset.keys() - last_puts.size()));

  std::map<size_t, Waste> by_levels;
  double furthest_bits = budget;
  for (size_t look = 0; look < kLooks; ++look) {
    db.Load(Part(last_puts, look, kLooks));
    const Script misses = dataset.MissingReads(dataset.keys() / 4);
    const Stats before = db->GetStats();
    db.Run(misses.steps());
    const Stats after = db->GetStats();

    Waste& waste = by_levels[LevelsInUse(after)];
    waste.misses += misses.steps().size();
    waste.blocks += after.data_block_reads - before.data_block_reads;
    waste.blocks_with_even_bits += WastedWithEvenBits(before, after, dataset.random());
    const double bits = FilterBitsPerKey(after);
    if (std::abs(bits - budget) > std::abs(furthest_bits - budget)) furthest_bits = bits;
  }

  for (const auto& [levels, waste] : by_levels) {
    PrintRatio(
        "blocks read in 100 misses, even bits / ours, at a depth of " + std::to_string(levels),
        100 * Per(waste.blocks_with_even_bits, waste.misses), 100 * Per(waste.blocks, waste.misses),
        levels >= 4 ? AtLeast(2) : Target());
  }
  PrintRatio("filter bits a key / budget, at their furthest apart", furthest_bits, budget,
             {.least = 0.9, .most = 1.1});
  CheckOk(db->Compact());
  PrintRatio("filter bits a key / budget, after `Compact`", FilterBitsPerKey(db->GetStats()),
             budget, {.least = 1, .most = 1.1});
  db.Run(dataset.FullScan().steps());
}

}  // namespace siftdb::bench
