// siftdb's other ways to read, against its own `Get` on like keys.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "bench/compare/checked_session.h"
#include "bench/compare/timing.h"
#include "bench/engines/siftdb_suites.h"
#include "bench/support/arithmetic.h"

namespace siftdb::bench {
namespace {

// The two sessions below take only `kGet` and `kMiss` steps.

class MultiGetSession final : public Session {
 public:
  explicit MultiGetSession(DB& db) : db_(db) {}

  void Run(Steps steps) override {
    for (; steps.size() > kBatchKeys; steps = steps.subspan(kBatchKeys)) {
      RunBatch(steps.first(kBatchKeys));
    }
    RunBatch(steps);
  }

 private:
  static constexpr size_t kBatchKeys = 64;

  void RunBatch(Steps batch) {
    uint64_t awaited = 0;  // a bit for each key that must be found
    for (size_t i = 0; i < batch.size(); ++i) {
      keys_[i] = batch[i].key();
      awaited |= uint64_t{batch[i].action() == Action::kGet} << i;
    }
    const auto found = [&](size_t index, std::string_view value) {
      const uint64_t bit = uint64_t{1} << index;
      if ((awaited & bit) == 0 || value != batch[index].value()) FailAt(batch[index]);
      awaited ^= bit;
    };
    CheckOk(db_.MultiGet(std::span(keys_).first(batch.size()), found, options_));
    if (awaited != 0) FailAt(batch[std::countr_zero(awaited)]);
  }

  DB& db_;
  ReadOptions options_;
  std::array<std::string_view, kBatchKeys> keys_;
};

class PinnedSession final : public Session {
 public:
  explicit PinnedSession(DB& db) : db_(db) {}

  void Run(Steps steps) override {
    for (const Step& step : steps) {
      const absl::StatusOr<PinnedValue> pinned = db_.GetPinned(step.key(), options_);
      const bool right = step.action() == Action::kGet
                             ? pinned.ok() && pinned->value() == step.value()
                             : absl::IsNotFound(pinned.status());
      if (!right) FailAt(step);
    }
  }

 private:
  DB& db_;
  ReadOptions options_;
};

// Each call takes its own half of `reads`, so that neither warms the cache for the other.
void CompareWithGet(Fixture& fixture, const std::string& name, Session& other,
                    const Script& reads) {
  fixture.trial().Record(name + "_get",
                         fixture.MedianRead(*fixture.NewSession(), Part(reads.steps(), 0, 2)));
  fixture.trial().Record(name, fixture.MedianRead(other, Part(reads.steps(), 1, 2)));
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
    MultiGetSession multi_get(DatabaseOf(fixture));
    // First, so that false positives find the cache in the same state for both calls.
    CompareWithGet(fixture, "multi_present", multi_get, fixture.WarmedUniformReads());
    CompareWithGet(fixture, "multi_missing", multi_get, fixture.MissingReads());
    CompareWithGet(fixture, "multi_rejected", multi_get, RejectedReads(fixture));
  }
  if (fixture.Begin("pinned")) {
    PinnedSession pinned(DatabaseOf(fixture));
    CompareWithGet(fixture, "pinned_hot", pinned, fixture.WarmedHotReads());
  }
  if (fixture.Begin("hot_after_scan"))
    trial.Record("hot_evicted_percent", CacheMissPercent(fixture, fixture.HotReadsAfterScan()));
  if (fixture.Begin("hot_after_compaction")) {
    trial.Record("hot_evicted_by_compaction_percent",
                 CacheMissPercent(fixture, fixture.HotReadsAfterCompactions()));
  }
}

}  // namespace siftdb::bench
