// `Get` of keys that are absent but lie inside the tables' key ranges.
//
// Counters:
//   blocks            data blocks read for each lookup
//   runs              sorted runs in the tree
//   filter_bytes      the memory of all filters
//   false_positives   the share of the filters' answers that were "maybe"
//   formula           what (1 - e^(-kn/m))^k gives for that share. The bits are an average over the
//                     tree, in which small runs get more, so it is exact only once compacted.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "bench/features/scratch_database.h"
#include "bench/filters/benchmarks.h"
#include "bench/support/arithmetic.h"
#include "bench/support/bloom_formula.h"
#include "bench/support/check.h"
#include "bench/workload/dataset.h"
#include "util/filter/bloom.h"

namespace siftdb::bench {
namespace {

// Cold comes before warm, while the block cache still holds none of the tree's blocks.
enum class Stage : uint8_t { kLoadedCold, kLoadedWarm, kCompactedCold, kCompactedWarm };

constexpr bool IsCold(Stage stage) {
  return stage == Stage::kLoadedCold || stage == Stage::kCompactedCold;
}
constexpr bool IsCompacted(Stage stage) { return stage >= Stage::kCompactedCold; }

// A loaded database that moves forward through the stages, so that one load serves them all.
class StagedTree {
 public:
  // The keys and values are the same for every `bits_per_key`. Fewer keys get smaller buffers, to
  // make a tree of the same shape.
  StagedTree(const Settings& settings, int bits_per_key)
      : bits_per_key_(bits_per_key),
        dataset_(settings.shape, settings.keys),
        misses_(dataset_.MissingReads(settings.keys)),
        db_(settings,
            {.write_buffer_size = std::min(
                 kWriteBufferBytes, settings.Scaled(kWriteBufferBytes, kMinWriteBufferBytes)),
             .filter_bits_per_key = static_cast<double>(bits_per_key),
             .filter_kind = FilterKind::kBloom}) {
    db_.Run(dataset_.RandomFill().steps());
    CheckOk(db_->WaitForCompactions());
  }

  bool CanReach(int bits_per_key, Stage stage) const {
    return bits_per_key == bits_per_key_ && stage >= stage_;
  }

  void AdvanceTo(Stage stage) {
    constexpr size_t kKeysPerWarmingRead = 25;
    if (stage == stage_) return;
    if (IsCompacted(stage) && !IsCompacted(stage_)) CheckOk(db_->Compact());
    stage_ = stage;
    if (IsCold(stage)) return;
    // A scan brings every page back, and reads of stored keys fill the block cache.
    db_.CountKeys();
    db_.Run(dataset_.UniformReads(dataset_.keys() / kKeysPerWarmingRead).steps());
  }

  DB& db() { return *db_; }
  void EvictPages() const { db_.directory().EvictPages(); }

  // The next `count` missing keys. None comes again until nearly all have been given.
  Steps NextMisses(size_t count) {
    if (unused_misses_.size() < count) unused_misses_ = misses_.steps();
    return std::exchange(unused_misses_, unused_misses_.subspan(count)).first(count);
  }

 private:
  int bits_per_key_;
  Stage stage_ = Stage::kLoadedCold;
  Dataset dataset_;
  Script misses_;
  Steps unused_misses_;
  ScratchDatabase db_;
};

struct MissCase {
  int bits_per_key;
  Stage stage;
  bool use_filters;

  std::string Name() const {
    return absl::StrFormat("Missing/bits:%d/%s/%s/%s", bits_per_key,
                           IsCompacted(stage) ? "compacted" : "loaded",
                           IsCold(stage) ? "evicted" : "warm", use_filters ? "filters" : "none");
  }
};

void CountMisses(benchmark::State& state, const MissCase& work, const Stats& before,
                 const Stats& after) {
  const uint64_t blocks = after.data_block_reads - before.data_block_reads;
  state.counters["blocks"] = Per(blocks, state.iterations());
  state.counters["runs"] = static_cast<double>(after.sorted_runs);
  state.counters["filter_bytes"] = static_cast<double>(after.filter_bytes);
  if (!work.use_filters) return;

  const uint64_t asked = after.filter_checks - before.filter_checks;
  if (asked == 0) Fail("no filter was asked in ", work.Name());
  state.counters["false_positives"] =
      Per(after.filter_false_positives - before.filter_false_positives, asked);
  state.counters["formula"] = BloomFormulaRate(work.bits_per_key);
}

void TimeMisses(benchmark::State& state, const MissCase& work, StagedTree& tree) {
  constexpr int kBatchKeys = 256;
  // Pages are evicted again after this many reads, before they can warm a share of the tree.
  constexpr uint64_t kBlocksPerEviction = 1000;
  const bool cold = IsCold(work.stage);
  const ReadOptions options = {.fill_cache = !cold, .use_filters = work.use_filters};
  DB& db = tree.db();
  if (cold) tree.EvictPages();

  const Stats before = db.GetStats();
  uint64_t next_eviction = before.data_block_reads + kBlocksPerEviction;
  std::string value;
  while (state.KeepRunningBatch(kBatchKeys)) {
    for (const Step& miss : tree.NextMisses(kBatchKeys)) {
      if (!absl::IsNotFound(db.Get(miss.key(), &value, options))) FailAt(miss);
    }
    if (cold && db.GetStats().data_block_reads >= next_eviction) {
      state.PauseTiming();
      tree.EvictPages();
      next_eviction = db.GetStats().data_block_reads + kBlocksPerEviction;
      state.ResumeTiming();
    }
  }
  CountMisses(state, work, before, db.GetStats());
}

}  // namespace

void RegisterMissingKeys(const Settings& settings) {
  const auto tree = std::make_shared<std::optional<StagedTree>>();
  for (const int bits : {0, 5, 10, 15, 20}) {
    using enum Stage;
    for (const Stage stage : {kLoadedCold, kLoadedWarm, kCompactedCold, kCompactedWarm}) {
      for (const bool use_filters : {false, true}) {
        if (use_filters && bits == 0) continue;
        const MissCase work = {.bits_per_key = bits, .stage = stage, .use_filters = use_filters};
        benchmark::RegisterBenchmark(work.Name().c_str(), [=](benchmark::State& state) {
          if (!*tree || !(*tree)->CanReach(bits, stage)) tree->emplace(settings, bits);
          (*tree)->AdvanceTo(stage);
          TimeMisses(state, work, **tree);
        })->UseRealTime();
      }
    }
  }
}

}  // namespace siftdb::bench
