// How siftdb's misses, memory and opening grow with its size, and what holds under overload.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

#include "bench/compare/timing.h"
#include "bench/engines/siftdb_suites.h"
#include "bench/support/arithmetic.h"

namespace siftdb::bench {
namespace {

// The overload is a writer that never pauses. This thread watches the tree and the memory.
void MeasureOverloadedFill(Fixture& fixture) {
  constexpr std::chrono::milliseconds kWatchInterval(20);
  Trial& trial = fixture.trial();
  const DB& db = DatabaseOf(fixture);
  const Script fill = fixture.dataset().RandomFill();
  const int64_t memory_before = TrimmedAnonymousBytes();

  std::atomic<bool> filled = false;
  const Stopwatch watch;
  const std::jthread writer([&] {
    fixture.Run(fill);
    filled = true;
  });
  uint64_t peak_runs = 0;
  int64_t peak_memory = 0;
  while (!filled) {
    std::this_thread::sleep_for(kWatchInterval);
    peak_runs = std::max(peak_runs, db.GetStats().sorted_runs);
    peak_memory = std::max(peak_memory, AnonymousBytes() - memory_before);
  }
  const Nanoseconds elapsed = watch.Elapsed();
  trial.Record("scale_fill", elapsed / fill.steps().size());
  trial.Record("stall_percent", 100 * (db.GetStats().stall_time / elapsed));
  trial.Record("peak_runs", static_cast<double>(peak_runs));
  trial.Record("peak_anonymous_mb", Megabytes(peak_memory));
  fixture.store().WaitForCompactions();
}

void MeasureMemory(Fixture& fixture) {
  fixture.trial().Record("scale_present", fixture.MedianRead(fixture.WarmedUniformReads()));
  const Stats stats = DatabaseOf(fixture).GetStats();
  const int64_t heap = fixture.HeapGrowthBytes();
  const auto buffers_and_cache = static_cast<int64_t>(stats.memtable_bytes + stats.cache_bytes);
  const size_t keys = fixture.dataset().keys();
  fixture.trial().Record("heap_bytes_per_key", Per(heap - buffers_and_cache, keys));
}

// Includes replaying the log, if the fill left one.
void MeasureOpen(Fixture& fixture) {
  const Script first_read = fixture.dataset().UniformReads(1);
  fixture.Close();
  const Stopwatch watch;
  fixture.Open();
  fixture.Run(first_read);
  fixture.trial().Record("open_ms",
                         std::chrono::duration<double, std::milli>(watch.Elapsed()).count());
}

Nanoseconds TimeMissesAtATenth(Trial& trial) {
  Fixture fixture(trial, trial.settings().keys / 10);
  fixture.Load();
  return fixture.MedianRead(fixture.MissingReads());
}

}  // namespace

void RunScaleSuite(Trial& trial) {
  if (trial.Wants("missing")) trial.Record("tenth_missing", TimeMissesAtATenth(trial));

  Fixture fixture(trial);
  fixture.Begin("fill");  // runs whether selected or not: the other rows need its data
  MeasureOverloadedFill(fixture);
  if (fixture.Begin("missing")) fixture.MeasureMisses("scale_missing");
  if (fixture.Begin("memory")) MeasureMemory(fixture);
  if (fixture.Begin("open")) MeasureOpen(fixture);
}

}  // namespace siftdb::bench
