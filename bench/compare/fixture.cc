#include "bench/compare/fixture.h"

#include <algorithm>
#include <string>

#include "bench/compare/timing.h"

namespace siftdb::bench {
namespace {

// About what the fastest engine reads in three passes.
constexpr size_t kMostQuickReads = 3'000'000;
constexpr size_t kMostUniformReads = 1'200'000;

// Enough to fill the block cache.
constexpr size_t kMostWarmingReads = 200'000;

}  // namespace

Fixture::Fixture(Trial& trial, size_t keys, size_t value_bytes)
    : trial_(trial),
      dataset_(trial.settings().shape, keys, value_bytes),
      directory_(trial.settings().directory) {
  Open();
}

void Fixture::Open(bool direct_reads) {
  store_ = trial_.engine().open(directory_.path(),
                                {.tuned = trial_.settings().tuned, .direct_reads = direct_reads});
}

bool Fixture::Begin(std::string_view row) {
  dataset_.Reseed(row);
  return trial_.Wants(row);
}

Nanoseconds Fixture::Run(const Script& script) { return TimeAll(*NewSession(), script.steps()); }

void Fixture::Load() {
  Run(dataset_.RandomFill());
  store_->WaitForCompactions();
}

void Fixture::MeasureWrites(std::string_view row, const Script& script) {
  const Stopwatch watch;
  trial_.Record(row, Run(script));
  store_->WaitForCompactions();
  trial_.Record(std::string(row) + "_settled", watch.Elapsed() / script.steps().size());
}

void Fixture::MeasureMisses(std::string_view row) {
  const Script misses = MissingReads();
  trial_.Record(row, MedianRead(misses));
  store_->ExplainMisses(row, misses.steps(), trial_);
}

size_t Fixture::ReadCount(size_t most) const { return std::min(most, dataset_.keys()); }

Script Fixture::MissingReads() { return dataset_.MissingReads(ReadCount(kMostQuickReads)); }

Script Fixture::UniformReads() { return dataset_.UniformReads(ReadCount(kMostUniformReads)); }

Script Fixture::WarmedUniformReads() {
  Run(dataset_.UniformReads(ReadCount(kMostWarmingReads)));
  return UniformReads();
}

Script Fixture::WarmedHotReads() {
  Script reads = dataset_.HotReads(ReadCount(kMostQuickReads), kHotKeys);
  // A cache may want to see a block more than once before it keeps it.
  NewSession()->Run(reads.steps().first(ReadCount(5 * kHotKeys)));
  return reads;
}

Script Fixture::HotReadsAfterScan() {
  Script reads = WarmedHotReads();
  Run(dataset_.FullScan());
  return reads;
}

Script Fixture::HotReadsAfterCompactions() {
  constexpr size_t kValueBytes = 4096;  // more bytes than the dataset has, and quickly written
  store_->Compact();
  Script reads = WarmedHotReads();

  Dataset others(KeyShape::kNumbers, dataset_.keys() / 25, kValueBytes);
  const Script fill = others.RandomFill();
  const std::string low_prefix(8, '\0');
  Script puts(others.keys());
  for (const Step& put : fill.steps()) {
    puts.Add(Action::kPut, low_prefix + std::string(put.key()), put.value());
  }
  Run(puts);
  store_->WaitForCompactions();
  return reads;
}

Nanoseconds Fixture::MedianRead(Session& session, Steps reads, size_t unit) const {
  return MedianOf(trial_.settings().passes, [&](size_t pass) {
    return TimeReads(session, PassPart(reads, pass, unit), unit);
  });
}

Nanoseconds Fixture::MedianRead(const Script& reads, size_t unit) {
  return MedianRead(*NewSession(), reads.steps(), unit);
}

}  // namespace siftdb::bench
