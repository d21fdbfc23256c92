// Workloads with very many of something, or one very large one.

#include <random>

#include "bench/awkward/experiment.h"
#include "bench/support/check.h"

namespace siftdb::bench {
namespace {

constexpr Tuning kManyFamilies = {.has_many_families = true};

double HeapMegabytes() { return static_cast<double>(AnonymousBytes()) / 1e6; }

void PutOneKeyInEachFamily(Experiment& run) {
  const size_t families = run.Scaled(500, 20);
  const double before = HeapMegabytes();
  run.db().CreateFamilies(families);
  for (size_t i = 1; i <= families; ++i) run.db().Put(FamilyIndex{i}, "hello", "world");
  Experiment::Report("heap for each family, KB",
                     (HeapMegabytes() - before) * 1000 / static_cast<double>(families));
}

void FillFamiliesAndReopen(Experiment& run) {
  constexpr size_t kFamilies = 24;
  run.db().CreateFamilies(kFamilies - 1);
  std::mt19937_64 random;
  for (size_t i = 0; i < run.Scaled(900'000); ++i)
    run.db().Put(FamilyIndex{i % kFamilies}, NumberedKey("k", random() >> 32), Noise(500));
  run.db().WaitForCompactions();
  const Stopwatch stopwatch;
  run.Reopen();
  Experiment::Report("reopening, s", stopwatch.Elapsed().count() / 1e9);
  Experiment::Report("peak memory, MB", static_cast<double>(PeakResidentBytes()) / 1e6);
}

void WriteOneLargeBatch(Experiment& run) {
  const size_t keys = run.Scaled(300'000);
  run.db().PutBatch([&](RowSink put) {
    for (size_t i = 0; i < keys; ++i) put(NumberedKey("k", i), Noise(1000));
  });
  run.db().WaitForCompactions();
  Experiment::Report("heap afterwards, MB", HeapMegabytes());
  run.ExpectKeys(keys);
}

// A step is a write and its flush, with the compactions that come of it.
Nanoseconds TimeSteps(Experiment& run, std::string_view prefix) {
  run.Start();
  const Stopwatch stopwatch;
  for (size_t i = 0; i < run.Scaled(200, 20); ++i) {
    run.db().Put(NumberedKey(prefix, i), Noise(10'000));
    run.db().Flush(FamilyIndex::kDefault);
  }
  run.db().WaitForCompactions();
  return stopwatch.Elapsed();
}

void StepAmongManyTables(Experiment& run) {
  const Nanoseconds small = TimeSteps(run, "a");
  constexpr size_t kBatch = 200;  // under `kMaxIngestFiles`
  for (size_t first = 0; first < run.Scaled(20'000); first += kBatch) {
    std::vector<std::filesystem::path> tables(kBatch);
    for (size_t i = 0; i < kBatch; ++i) tables[i] = run.MakeTable("b", (first + i) * 10, 10, 1000);
    run.db().Ingest(tables);
  }
  run.Reopen();  // or a rewrite of the manifest that the ingests owe may fall among the steps
  Experiment::Report("a step, over one in a small database", TimeSteps(run, "c") / small);
  Experiment::Report("tables", static_cast<double>(run.db().CountTables()));
}

void StepAmongManyFamilies(Experiment& run) {
  const Nanoseconds small = TimeSteps(run, "a");
  run.db().CreateFamilies(run.Scaled(5000));
  const Stopwatch stopwatch;
  run.db().CreateFamilies(1);
  Experiment::Report("one more family, ms", stopwatch.Elapsed().count() / 1e6);
  Experiment::Report("a step, over one in a small database", TimeSteps(run, "c") / small);
}

// Neighbours differ only at the end, so an index cannot shorten them.
void PutLongKeys(Experiment& run) {
  const size_t keys = run.Scaled(50'000);
  const std::string prefix(2000, 'k');
  for (size_t i = 0; i < keys; ++i) run.db().Put(NumberedKey(prefix, i * 7919 % keys), Noise(1000));
  run.ExpectKeys(keys);
}

void ReadPagesAgain(Experiment& run) {
  constexpr size_t kPages = 20;
  constexpr size_t kRows = 200;
  run.Fill(kPages * kRows, 1000);
  run.Start();
  for (size_t i = 0; i < run.Scaled(20'000); ++i) {
    const std::string first = NumberedKey("k", i % kPages * kRows);
    if (run.db().Keys(first, "l", Direction::kForward, kRows).size() != kRows)
      Fail("a page has lost a key");
  }
}

}  // namespace

std::vector<Workload> ScaleWorkloads() {
  return {{"family_memory", PutOneKeyInEachFamily, kManyFamilies},
          {"log_of_many_families", FillFamiliesAndReopen, kManyFamilies},
          {"large_batch_memory", WriteOneLargeBatch},
          {"many_tables", StepAmongManyTables, {.write_buffer_bytes = size_t{64} << 10}},
          {"many_families", StepAmongManyFamilies, kManyFamilies},
          {"long_keys", PutLongKeys, {.write_buffer_bytes = size_t{16} << 20}},
          {"repeated_pages", ReadPagesAgain}};
}

}  // namespace siftdb::bench
