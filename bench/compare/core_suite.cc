// The rows that have a target for every key shape. One database serves them all, in this order.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "bench/compare/driver.h"
#include "bench/compare/fixture.h"
#include "bench/compare/timing.h"
#include "bench/support/arithmetic.h"

namespace siftdb::bench {
namespace {

// An engine may remove a compaction's inputs only after it has reported the compaction done.
int64_t SteadyDiskBytes(const Fixture& fixture) {
  for (int64_t bytes = fixture.directory().SizeBytes();;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const int64_t before = std::exchange(bytes, fixture.directory().SizeBytes());
    if (bytes == before) return bytes;
  }
}

void MeasureFill(Fixture& fixture) {
  // A prime, so that samples do not fall in step with pages or blocks.
  constexpr size_t kSampleStride = 47;
  Trial& trial = fixture.trial();
  const Script fill = fixture.dataset().RandomFill();
  const size_t puts = fill.steps().size();
  std::vector<Nanoseconds> latencies;
  latencies.reserve(puts / kSampleStride);

  const int64_t written_before = BytesWritten();
  const Stopwatch watch;
  SampleLatencies(*fixture.NewSession(), fill.steps(), kSampleStride, latencies);
  trial.Record("fill", watch.Elapsed() / puts);
  fixture.store().WaitForCompactions();
  trial.Record("fill_settled", watch.Elapsed() / puts);
  trial.Record("put_p999", Percentile(latencies, 0.999));
  trial.Record("written_per_byte", Per(BytesWritten() - written_before, fill.payload_bytes()));
  trial.Record("disk_per_byte", Per(SteadyDiskBytes(fixture), fill.payload_bytes()));
}

Nanoseconds TimeSeeks(Fixture& fixture) {
  constexpr size_t kEntries = 10;
  const size_t seeks = std::min<size_t>(300'000, fixture.dataset().keys() / kEntries);
  return fixture.MedianRead(fixture.dataset().Seeks(seeks, kEntries), kEntries);
}

// The three passes are the thirds of one scan.
Nanoseconds TimeFullScan(Fixture& fixture) {
  const Script scan = fixture.dataset().FullScan();
  const std::unique_ptr<Session> session = fixture.NewSession();
  return MedianOf(fixture.trial().settings().passes,
                  [&](size_t pass) { return TimeAll(*session, PassPart(scan.steps(), pass)); });
}

Nanoseconds TimePutsAndSeeks(Fixture& fixture) {
  const size_t pairs = std::min<size_t>(15'000, fixture.dataset().keys() / 100);
  return MedianOf(fixture.trial().settings().passes, [&](size_t) {
    return 2 * fixture.Run(fixture.dataset().InsertsAndSeeks(pairs));
  });
}

}  // namespace

void RunCoreSuite(Trial& trial) {
  Fixture fixture(trial);
  fixture.Begin("fill");  // runs whether selected or not: the other rows need its data
  MeasureFill(fixture);

  if (fixture.Begin("missing")) fixture.MeasureMisses("missing");
  if (fixture.Begin("present")) {
    trial.Record("present", fixture.MedianRead(fixture.WarmedUniformReads()));
  }
  if (fixture.Begin("hot")) trial.Record("hot", fixture.MedianRead(fixture.WarmedHotReads()));
  if (fixture.Begin("seek")) trial.Record("seek", TimeSeeks(fixture));
  if (fixture.Begin("scan")) trial.Record("scan", TimeFullScan(fixture));
  if (fixture.Begin("memory")) {
    fixture.store().WaitForCompactions();  // LevelDB's reads start compactions
    trial.Record("heap_mb", Megabytes(fixture.HeapGrowthBytes()));
  }
  if (fixture.Begin("put_seek")) trial.Record("put_seek", TimePutsAndSeeks(fixture));
  if (fixture.Begin("empty_range")) {
    const size_t count = std::min<size_t>(150'000, fixture.dataset().keys());
    trial.Record("empty_range", fixture.MedianRead(fixture.dataset().EmptyRanges(count)));
  }
  if (fixture.Begin("compacted")) {
    fixture.store().Compact();
    fixture.store().WaitForCompactions();
    fixture.MeasureMisses("compacted_missing");
    const size_t stored_bytes = fixture.dataset().FullScan().payload_bytes();
    trial.Record("compacted_disk_per_byte", Per(SteadyDiskBytes(fixture), stored_bytes));
  }
}

}  // namespace siftdb::bench
