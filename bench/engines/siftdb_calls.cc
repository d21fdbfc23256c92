// What only siftdb's own counters can show: the filters' part in a batch of misses, and what the
// block cache keeps.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "bench/compare/timing.h"
#include "bench/engines/siftdb_suites.h"
#include "bench/support/arithmetic.h"

namespace siftdb::bench {
namespace {

// They take turns, since the reads may set off a merge. Each has its own parts of `reads`, so that
// neither warms the cache for the other.
void CompareWithGet(Fixture& fixture, const std::string& name, Session& other,
                    const Script& reads) {
  constexpr size_t kRounds = 9;
  const auto time = [&](Session& session, size_t part) {
    return TimeReads(session, Part(reads.steps(), part, 2 * kRounds));
  };
  const auto [single, batched] = Interleave(
      kRounds, [&](size_t round) { return time(*fixture.NewSession(), 2 * round); },
      [&](size_t round) { return time(other, 2 * round + 1); });
  fixture.trial().Record(name + "_get", single);
  fixture.trial().Record(name, batched);
}

// Missing keys that no filter passes, so that no block is read.
Script RejectedReads(Fixture& fixture) {
  constexpr size_t kGroupKeys = 4;  // asking for the counts costs more than a miss
  const DB& db = DatabaseOf(fixture);
  const Script misses = fixture.MissingReads();
  const std::unique_ptr<Session> session = fixture.NewSession();
  const size_t groups = misses.steps().size() / kGroupKeys;
  Script rejected(misses.steps().size());
  uint64_t fooled = db.GetStats().filter_false_positives;
  for (size_t number = 0; number < groups; ++number) {
    const Steps group = Part(misses.steps(), number, groups);
    session->Run(group);
    const uint64_t before = std::exchange(fooled, db.GetStats().filter_false_positives);
    if (fooled != before) continue;
    for (const Step& step : group) rejected.Add(Action::kMiss, step.key());
  }
  return rejected;
}

// Of the first read of each hot key.
double CacheMissPercent(Fixture& fixture, const Script& hot_reads) {
  const DB& db = DatabaseOf(fixture);
  const uint64_t misses_before = db.GetStats().cache_misses;
  fixture.NewSession()->Run(hot_reads.steps().first(kHotKeys));
  return 100 * Per(db.GetStats().cache_misses - misses_before, kHotKeys);
}

}  // namespace

void RunCallsSuite(Trial& trial) {
  Fixture fixture(trial);
  fixture.Load();

  if (fixture.Begin("multi_get")) {
    const std::unique_ptr<Session> batches = fixture.store().NewBatchSession();
    // A full cache, so that false positives find it in the same state for both calls.
    fixture.WarmedUniformReads();
    CompareWithGet(fixture, "multi_missing", *batches, fixture.MissingReads());
    CompareWithGet(fixture, "multi_rejected", *batches, RejectedReads(fixture));
  }
  if (fixture.Begin("hot_after_scan")) {
    fixture.store().WaitForCompactions();  // a merge would take the hot blocks' tables away
    trial.Record("hot_evicted_percent", CacheMissPercent(fixture, fixture.HotReadsAfterScan()));
  }
  if (fixture.Begin("hot_after_compaction")) {
    trial.Record("hot_evicted_by_compaction_percent",
                 CacheMissPercent(fixture, fixture.HotReadsAfterCompactions()));
  }
}

}  // namespace siftdb::bench
