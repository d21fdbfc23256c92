// A new database of a trial's engine, with the model of its contents. Removed on destruction.

#ifndef SIFTDB_BENCH_COMPARE_FIXTURE_H_
#define SIFTDB_BENCH_COMPARE_FIXTURE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "bench/compare/store.h"
#include "bench/compare/trial.h"
#include "bench/support/stopwatch.h"
#include "bench/support/system.h"
#include "bench/workload/dataset.h"
#include "bench/workload/script.h"

namespace siftdb::bench {

inline constexpr size_t kHotKeys = 10'000;

class Fixture {
 public:
  explicit Fixture(Trial& trial) : Fixture(trial, trial.settings().keys) {}
  Fixture(Trial& trial, size_t keys, size_t value_bytes = Dataset::kDefaultValueBytes);

  Trial& trial() { return trial_; }
  Dataset& dataset() { return dataset_; }
  Store& store() { return *store_; }
  const ScratchDirectory& directory() const { return directory_; }

  // Whether to run `row`. Its keys are the same whichever other rows run.
  bool Begin(std::string_view row);

  std::unique_ptr<Session> NewSession() { return store_->NewUnsyncedSession(); }

  // Runs `script` in a new session, and returns the time per step.
  Nanoseconds Run(const Script& script);
  // Stores the keys in random order, and waits for compactions.
  void Load();
  // Runs `script`, then waits for compactions. Records the time per step without and with the wait.
  void MeasureWrites(std::string_view row, const Script& script);

  // Records the time of a miss, and what the engine can tell of it.
  void MeasureMisses(std::string_view row);

  // The usual read scripts, long enough for three passes.
  Script MissingReads();
  Script UniformReads();
  // These two first bring the block cache to the state that their reads keep it in.
  Script WarmedUniformReads();
  Script WarmedHotReads();
  // The same, but then every key is scanned.
  Script HotReadsAfterScan();
  // The same, but then other keys are written, enough to set off compactions. They sort before the
  // dataset's, which is compacted first, so no table with a hot key needs to be rewritten.
  Script HotReadsAfterCompactions();

  // The median time per operation of `unit` steps. Each pass takes another third of `reads`.
  Nanoseconds MedianRead(Session& session, Steps reads, size_t unit = 1) const;
  Nanoseconds MedianRead(const Script& reads, size_t unit = 1);

  // Sessions must have ended. Empties the engine's own caches.
  void Close() { store_.reset(); }
  void Open(bool direct_reads = false);

  // The process's growth since just before the first `Open`. To see only the engine's memory, call
  // this while no script exists.
  int64_t HeapGrowthBytes() const { return TrimmedAnonymousBytes() - anonymous_before_; }

 private:
  size_t ReadCount(size_t most) const;

  Trial& trial_;
  Dataset dataset_;
  ScratchDirectory directory_;
  int64_t anonymous_before_ = TrimmedAnonymousBytes();
  std::unique_ptr<Store> store_;
};

// The third of `steps` that the pass with this number takes.
inline Steps PassPart(Steps steps, size_t pass, size_t unit = 1) {
  return Part(steps, pass % kDefaultPasses, kDefaultPasses, unit);
}

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_COMPARE_FIXTURE_H_
