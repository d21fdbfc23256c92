// A full block cache that admits a block on its second request, as the store's does, against one
// that admits it on its first. The store has no setting for that, so this reads a table directly.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <random>
#include <utility>
#include <vector>

#include "bench/features/rows.h"
#include "bench/features/scratch_database.h"
#include "bench/support/arithmetic.h"
#include "bench/workload/dataset.h"
#include "table/read/table.h"
#include "util/cache/block_cache.h"

namespace siftdb::bench {
namespace {

using internal::Admission;
using internal::ReadEvent;

// A table with a cache of its own.
class CachedTable {
 public:
  CachedTable(const std::filesystem::path& path, size_t cache_bytes, Admission when_full)
      : cache_(cache_bytes, when_full) {
    const auto directory =
        ValueOrFail(internal::PosixFileSystem().OpenDirectory(path.parent_path()));
    auto file = ValueOrFail(directory->Open(path.filename(), internal::ReadMode::kCached));
    table_ = ValueOrFail(internal::Table::Open(std::move(file), path, &cache_));
  }

  size_t BlockOf(const Step& step) const { return table_->index().Find(step.key()); }

  // Looks up each step's key as `Get` would, and returns the time per step.
  Nanoseconds Run(Steps gets) {
    const internal::BlockAccess access = {internal::CacheUse::kFill, &counters_};
    const Stopwatch watch;
    for (const Step& get : gets) {
      const size_t block = BlockOf(get);
      internal::BlockLease lease;
      internal::Row row;
      CheckOk(table_->Fetch(block, access, lease));
      if (!ValueOrFail(
              table_->FindRow(block, lease, get.key(), internal::HashKey(get.key()), row)) ||
          row.newest.value != get.value()) {
        FailAt(get);
      }
      table_->Offer(block, access, *lease.block(), Admission::kWhileThereIsRoom);
    }
    return watch.Elapsed() / gets.size();
  }

  double HitPercent() const {
    const auto totals = counters_.Sum();
    const uint64_t hits = totals.of(ReadEvent::kCacheHit);
    return 100 * Per(hits, hits + totals.of(ReadEvent::kCacheMiss));
  }

 private:
  internal::BlockCache cache_;
  internal::ReadCounters counters_;
  std::unique_ptr<internal::Table> table_;
};

// One key of each of the table's blocks, in random order.
std::vector<Step> KeyOfEachBlock(const CachedTable& table, Steps sorted, std::mt19937_64& random) {
  std::vector<Step> keys;
  for (const Step& step : sorted) {
    if (table.BlockOf(step) == keys.size()) keys.push_back(step);
  }
  std::ranges::shuffle(keys, random);
  return keys;
}

}  // namespace

// The cache holds a sixteenth of the table, and the hot blocks would fill about three quarters of
// it. Every other read is of a cold block, which comes again only after all the other cold ones.
void MeasureAdmission(const Settings& settings) {
  Dataset dataset(settings.shape, settings.Scaled(2'000'000));
  const Script fill = dataset.SequentialFill();
  const ScratchDirectory directory(settings.directory);
  const std::filesystem::path path = directory.path() / "blocks.sst";
  WriteTable(path, fill.steps());
  const size_t cache_bytes = fill.payload_bytes() / 16;
  CachedTable second(path, cache_bytes, Admission::kOnSecondRequest);
  CachedTable first(path, cache_bytes, Admission::kWhileThereIsRoom);

  const std::vector<Step> blocks = KeyOfEachBlock(first, fill.steps(), dataset.random());
  const Steps hot = Steps(blocks).first(blocks.size() * 3 / 64);
  const Steps cold = Steps(blocks).subspan(hot.size());
  Script reads;
  for (size_t pair = 0; pair < dataset.keys() / 5; ++pair) {
    for (const Step& step : {hot[dataset.random()() % hot.size()], cold[pair % cold.size()]}) {
      reads.Add(Action::kGet, step.key(), step.value());
    }
  }

  const auto [first_time, second_time] =
      TimeByTurns(reads.steps(), std::mem_fn(&CachedTable::Run), first, second);
  PrintRatio("half hot reads: cache hits in 100, admitting on the second request / the first",
             second.HitPercent(), first.HitPercent(), AtLeast(1));
  PrintRatio("half hot reads: a read, admitting on the first request / the second", first_time,
             second_time, AtLeast(1));
}

}  // namespace siftdb::bench
