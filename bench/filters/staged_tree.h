// A loaded database that moves forward through the states in which misses are timed, so that one
// load serves them all. It is removed on destruction.

#ifndef SIFTDB_BENCH_FILTERS_STAGED_TREE_H_
#define SIFTDB_BENCH_FILTERS_STAGED_TREE_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "bench/filters/benchmarks.h"
#include "bench/support/system.h"
#include "bench/workload/dataset.h"
#include "bench/workload/script.h"
#include "siftdb/db.h"

namespace siftdb::bench {

// Cold comes before warm, while the block cache still holds none of the tree's blocks.
enum class Stage : uint8_t { kLoadedCold, kLoadedWarm, kCompactedCold, kCompactedWarm };

constexpr bool IsCold(Stage stage) {
  return stage == Stage::kLoadedCold || stage == Stage::kCompactedCold;
}
constexpr bool IsCompacted(Stage stage) { return stage >= Stage::kCompactedCold; }

class StagedTree {
 public:
  // The keys and values are the same for every `bits_per_key`.
  StagedTree(const FilterBenchmarkSettings& settings, int bits_per_key);

  bool CanReach(int bits_per_key, Stage stage) const {
    return bits_per_key == bits_per_key_ && stage >= stage_;
  }
  void AdvanceTo(Stage stage);

  DB& db() { return *db_; }
  void EvictPages() const { directory_.EvictPages(); }

  // The next `count` missing keys. None comes again until nearly all have been given.
  Steps NextMisses(size_t count);

 private:
  void Warm();

  int bits_per_key_;
  Stage stage_ = Stage::kLoadedCold;
  Dataset dataset_;
  Script misses_;
  Steps unused_misses_;
  ScratchDirectory directory_;
  std::unique_ptr<DB> db_;
};

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_FILTERS_STAGED_TREE_H_
