#include "bindings/valkey/storage/pressure.h"

#include <utility>

#include "bindings/valkey/status.h"

namespace siftdb::valkey {
namespace {

// From 16 runs a write sleeps about a millisecond now and then, and at 24 it waits for good.
constexpr uint64_t kManyLevel0Runs = 20;
// Compaction that has no room on the disk rests, and waiting for it would only put off the error.
constexpr std::chrono::seconds kLongestCompactionStep(10);

uint64_t Level0Runs(const Stats& stats) {
  uint64_t runs = stats.sorted_runs;
  for (size_t level = 1; level < stats.levels.size(); ++level)
    runs -= stats.levels[level].tables > 0 ? 1 : 0;
  return runs;
}

}  // namespace

void Pressure::NoteWrite(size_t size_bytes) {
  unmeasured_bytes_ += size_bytes;
  if (unmeasured_bytes_ >= write_buffer_bytes_ / 64) Measure();
}

void Pressure::Measure() {
  const std::lock_guard lock(mutex_);
  unmeasured_bytes_ = 0;
  bool is_high = false;
  // It follows writes that are done, and must not make them look failed.
  Guarded([&] {
    const Stats stats = db_.GetStats();
    const auto now = std::chrono::steady_clock::now();
    if (std::exchange(compactions_, stats.compactions) != stats.compactions) last_compaction_ = now;
    // A write waits when two buffers are being flushed and the third is full.
    const bool flushes_lag = stats.memtable_bytes >= write_buffer_bytes_ * 5 / 2;
    const bool compactions_lag =
        Level0Runs(stats) >= kManyLevel0Runs && now - last_compaction_ < kLongestCompactionStep;
    is_high = stats.write_error.ok() && (flushes_lag || compactions_lag);
    return absl::OkStatus();
  }).IgnoreError();
  is_high_ = is_high;
}

}  // namespace siftdb::valkey
