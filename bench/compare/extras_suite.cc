// The rows beyond the core: threads, cold reads, YCSB and other kinds of writes.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "bench/compare/driver.h"
#include "bench/compare/fixture.h"
#include "bench/compare/timing.h"
#include "bench/support/arithmetic.h"
#include "bench/workload/ycsb.h"

namespace siftdb::bench {
namespace {

// Checks that the database holds what was written, and nothing else.
void VerifyContents(Fixture& fixture) { fixture.Run(fixture.dataset().FullScan()); }

void MeasureReaders(Fixture& fixture, const std::string& name, const Script& reads) {
  for (const size_t threads : {1, 2}) {
    const Nanoseconds time = MedianOf(fixture.trial().settings().passes, [&](size_t pass) {
      return TimeReaders(fixture.store(), PassPart(reads.steps(), pass), threads);
    });
    fixture.trial().Record(name + "_readers_" + std::to_string(threads), time);
  }
}

void MeasureFirstHotReads(Fixture& fixture, const std::string& name, const Script& reads) {
  fixture.trial().Record(name, TimeAll(*fixture.NewSession(), reads.steps().first(kHotKeys)));
}

// Leaves the engine's cache and the page cache empty, but the tables open.
void ReopenCold(Fixture& fixture, bool direct_reads) {
  constexpr size_t kReadsToOpenTables = 500;  // LevelDB opens a table on first use
  fixture.Close();
  fixture.directory().EvictPages();
  fixture.Open(direct_reads);
  fixture.store().WaitForCompactions();
  fixture.Run(fixture.dataset().MissingReads(kReadsToOpenTables));
  fixture.directory().EvictPages();
}

// Records the time of single reads and, if the engine has them, of batches. They take turns, and
// `time` is given the session and the round.
template <typename Time>
void CompareWithBatches(Fixture& fixture, const std::string& name, const Time& time) {
  Trial& trial = fixture.trial();
  const auto single = [&](size_t round) { return time(&Store::NewUnsyncedSession, 2 * round); };
  if (fixture.store().NewBatchSession() == nullptr)
    return trial.Record(name, MedianOf(trial.settings().passes, single));
  const auto [alone, batched] = Interleave(trial.settings().passes, single, [&](size_t round) {
    return time(&Store::NewBatchSession, 2 * round + 1);
  });
  trial.Record(name, alone);
  trial.Record(name + "_batched", batched);
}

void MeasureWarmReads(Fixture& fixture) {
  constexpr size_t kParts = 2 * kDefaultPasses;
  const Script reads = fixture.WarmedUniformReads();
  CompareWithBatches(fixture, "warm_read", [&](auto new_session, size_t turn) {
    return TimeReads(*(fixture.store().*new_session)(), Part(reads.steps(), turn % kParts, kParts));
  });
}

// Few reads, so that the later ones are cold too.
void MeasureColdReads(Fixture& fixture, const std::string& name, bool direct_reads) {
  CompareWithBatches(fixture, name, [&](auto new_session, size_t) {
    ReopenCold(fixture, direct_reads);
    const Script reads = fixture.dataset().UniformReads(fixture.dataset().keys() / 2000);
    return TimeAll(*(fixture.store().*new_session)(), reads.steps());
  });
}

void MeasureCold(Fixture& fixture) {
  Trial& trial = fixture.trial();
  if (trial.engine().has_direct_reads) MeasureColdReads(fixture, "direct_read", true);
  MeasureColdReads(fixture, "cold_read", false);
  ReopenCold(fixture, false);
  // This also brings the pages back for the rows that follow.
  trial.Record("cold_scan", fixture.Run(fixture.dataset().FullScan()));
}

void MeasureYcsb(Fixture& fixture) {
  const size_t operations = fixture.dataset().keys() / 15;
  Ycsb ycsb(fixture.dataset());
  const YcsbWorkload& read_only = kYcsbWorkloads[2];
  fixture.Run(ycsb.MakeScript(read_only, operations));
  for (const YcsbWorkload& workload : kYcsbWorkloads) {
    const bool scans = workload.usual == YcsbWorkload::Operation::kScan;
    const size_t count = scans ? operations / 10 : operations;
    const Script script = ycsb.MakeScript(workload, count);
    fixture.trial().Record(workload.name, fixture.Run(script) * Per(script.steps().size(), count));
    fixture.store().WaitForCompactions();
  }
}

// The writer adds keys at full speed, while the reader asks for keys that it does not touch.
void MeasureReadsDuringFill(Fixture& fixture) {
  constexpr size_t kReadsPerTurn = 100;
  const Script reads = fixture.UniformReads();
  const Script inserts = fixture.dataset().Inserts(fixture.dataset().keys() / 3);
  std::atomic<bool> filled = false;
  const std::jthread writer([&] {
    fixture.Run(inserts);
    filled = true;
  });

  const std::unique_ptr<Session> session = fixture.NewSession();
  const size_t turns = reads.steps().size() / kReadsPerTurn;
  std::vector<Nanoseconds> latencies;
  for (size_t turn = 0; turn == 0 || !filled; ++turn) {
    SampleLatencies(*session, Part(reads.steps(), turn % turns, turns), 1, latencies);
  }
  fixture.trial().Record("read_in_fill_p50", Percentile(latencies, 0.5));
  fixture.trial().Record("read_in_fill_p99", Percentile(latencies, 0.99));
  fixture.trial().Record("read_in_fill_p999", Percentile(latencies, 0.999));
  fixture.store().WaitForCompactions();
}

void MeasureLoadedDatabase(Trial& trial) {
  const std::vector<std::string> rows = {
      "readers", "warm",      "hot_after_scan", "cold",
      "ycsb",    "overwrite", "read_in_fill",   "hot_after_compaction"};
  if (std::ranges::count_if(rows, [&](const std::string& row) { return trial.Wants(row); }) == 0) {
    return;
  }
  Fixture fixture(trial);
  Dataset& dataset = fixture.dataset();
  fixture.Load();

  if (fixture.Begin("readers")) {
    MeasureReaders(fixture, "present", fixture.WarmedUniformReads());
    MeasureReaders(fixture, "missing", fixture.MissingReads());
    MeasureReaders(fixture, "hot", fixture.WarmedHotReads());
  }
  if (fixture.Begin("warm")) MeasureWarmReads(fixture);
  if (fixture.Begin("hot_after_scan"))
    MeasureFirstHotReads(fixture, "hot_after_scan", fixture.HotReadsAfterScan());
  if (fixture.Begin("cold")) MeasureCold(fixture);
  if (fixture.Begin("ycsb")) MeasureYcsb(fixture);
  if (fixture.Begin("overwrite")) {
    fixture.MeasureWrites("overwrite", dataset.Overwrites(dataset.keys() / 2));
  }
  if (fixture.Begin("read_in_fill")) MeasureReadsDuringFill(fixture);
  if (fixture.Begin("hot_after_compaction"))
    MeasureFirstHotReads(fixture, "hot_after_compaction", fixture.HotReadsAfterCompactions());
  VerifyContents(fixture);
}

void MeasureSequentialFill(Trial& trial) {
  Fixture fixture(trial);
  fixture.MeasureWrites("sequential_fill", fixture.dataset().SequentialFill());
  VerifyContents(fixture);
}

// About as many bytes as the other fills store.
void MeasureLargeValues(Trial& trial) {
  constexpr size_t kValueBytes = 4096;
  Fixture fixture(trial, trial.settings().keys / 30, kValueBytes);
  fixture.MeasureWrites("large_fill", fixture.dataset().RandomFill());
  trial.Record("large_read", fixture.MedianRead(fixture.WarmedUniformReads()));
}

// The time of a sync drifts from second to second, so the two take turns, of about half a second.
void MeasureSyncedWriters(Trial& trial) {
  constexpr size_t kFewestRounds = 5;
  const size_t share = trial.settings().keys / 2000;
  Fixture fixture(trial, 8 * share);
  const auto time = [&](size_t threads, size_t count) {
    const Script puts = fixture.dataset().Overwrites(count);
    return TimeWriters(fixture.store(), puts.steps(), threads, Durability::kSynced);
  };
  const auto [one, eight] = Interleave(
      std::max(trial.settings().passes, kFewestRounds), [&](size_t) { return time(1, 2 * share); },
      [&](size_t) { return time(8, 8 * share); });
  trial.Record("synced_writers_1", one);
  trial.Record("synced_writers_8", eight);
  VerifyContents(fixture);
}

// Each count of threads fills a new database.
void MeasureUnsyncedWriters(Trial& trial) {
  for (const size_t threads : {1, 2, 16}) {
    Fixture fixture(trial, trial.settings().keys * 2 / 3 / threads * threads);
    const Script fill = fixture.dataset().RandomFill();
    trial.Record("writers_" + std::to_string(threads),
                 TimeWriters(fixture.store(), fill.steps(), threads, Durability::kUnsynced));
    VerifyContents(fixture);
  }
}

}  // namespace

void RunExtrasSuite(Trial& trial) {
  if (trial.Wants("synced_writers")) MeasureSyncedWriters(trial);
  if (trial.Wants("writers")) MeasureUnsyncedWriters(trial);
  MeasureLoadedDatabase(trial);
  if (trial.Wants("sequential_fill")) MeasureSequentialFill(trial);
  if (trial.Wants("large_values")) MeasureLargeValues(trial);
}

}  // namespace siftdb::bench
