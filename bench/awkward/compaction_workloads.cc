// Workloads that tempt an engine to rewrite too much, keep too much or hold up other writers.

#include <algorithm>
#include <chrono>
#include <random>
#include <thread>

#include "bench/awkward/experiment.h"

namespace siftdb::bench {
namespace {

// Makes the load many buffers long.
constexpr Tuning kSmallBuffer = {.write_buffer_bytes = size_t{4} << 20};

// Calls `chore` in another thread, with a pause after each call, until `work` returns.
void RunBeside(std::chrono::milliseconds pause, absl::FunctionRef<void()> chore,
               absl::FunctionRef<void()> work) {
  const std::jthread thread([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(pause)) chore();
  });
  work();
}

void WatchOtherWriter(Experiment& run, absl::FunctionRef<void()> work) {
  const FamilyIndex other = run.db().CreateFamilies(1);
  Nanoseconds longest{0};
  const auto put = [&] {
    const Stopwatch stopwatch;
    run.db().Put(other, "event", "");
    longest = std::max(longest, stopwatch.Elapsed());
  };
  RunBeside(std::chrono::milliseconds(1), put, work);
  Experiment::Report("longest Put to another family, ms", longest.count() / 1e6);
}

void CompactBesideWriters(Experiment& run) {
  const size_t keys = run.Scaled(1'500'000);
  run.Fill(keys, 150);
  for (size_t i = 0; i < keys; i += 1000) run.db().Put(NumberedKey("k", i), "changed");
  const FamilyIndex flushed = run.db().CreateFamilies(1);
  const auto flush = [&] {
    run.db().Put(flushed, "state", "");
    run.db().Flush(flushed);
  };
  run.Start();
  WatchOtherWriter(
      run, [&] { RunBeside(std::chrono::milliseconds(10), flush, [&] { run.db().Compact(); }); });
  run.ExpectKeys(keys);
}

void IngestBesideWriter(Experiment& run) {
  const size_t keys = run.Scaled(40'000);
  std::vector<std::filesystem::path> large;
  std::vector<std::filesystem::path> small;
  for (size_t i = 0; i < 64; ++i) {
    large.push_back(run.MakeTable("a", i * keys, keys, 40));
    small.push_back(run.MakeTable("b", i * 100, 100, 40));
  }
  run.Start();
  WatchOtherWriter(run, [&] {
    run.db().Ingest(large);
    run.db().Ingest(small);
  });
  run.ExpectKeys(64 * (keys + 100));
}

void CompactTwice(Experiment& run) {
  const size_t keys = run.Scaled(500'000);
  run.Fill(keys, 1000);
  for (size_t i = 0; i < keys / 100; ++i) run.db().Delete(NumberedKey("k", i));
  run.Start();
  const int64_t before = run.DiskBytes();
  int64_t peak = before;
  RunBeside(
      std::chrono::milliseconds(5), [&] { peak = std::max(peak, run.DiskBytes()); },
      [&] {
        run.db().Compact();
        run.db().Compact();
      });
  Experiment::Report("peak disk over before",
                     static_cast<double>(peak) / static_cast<double>(before));
  run.ExpectKeys(keys - keys / 100);
}

void IngestBetweenTwoKeys(Experiment& run) {
  const size_t keys = run.Scaled(30'000);
  run.db().Put("config", "1");
  run.db().Put("version", "1");
  std::vector<std::filesystem::path> tables(8);
  for (size_t i = 0; i < tables.size(); ++i) tables[i] = run.MakeTable("row", i * keys, keys, 1000);
  run.Start();
  run.db().Ingest(tables);
  run.ExpectKeys(tables.size() * keys + 2);
}

void IngestIntoGaps(Experiment& run) {
  const size_t keys = run.Scaled(300'000);
  const size_t added = run.Scaled(2500);
  run.Fill(keys, 1000);
  std::vector<std::filesystem::path> tables(24);
  for (size_t i = 0; i < tables.size(); ++i)
    tables[i] = run.MakeTable(NumberedKey("k", i * 7 % 24 * keys / 24) + "/", 0, added, 1000);
  run.Start();
  for (const std::filesystem::path& table : tables) {
    run.db().Ingest({table});
    run.db().WaitForCompactions();
  }
  run.ExpectKeys(keys + tables.size() * added);
}

template <size_t kStreams, bool kHasHotKey>
void AppendToStreams(Experiment& run) {
  const size_t keys = run.Scaled(400'000);
  for (size_t i = 0; i < keys; ++i) {
    run.db().Put(NumberedKey(NumberedKey("log", i % kStreams), i), Noise(400));
    if (kHasHotKey && i % 100 == 0) run.db().Put("applied", NumberedKey("", i));
  }
  run.ExpectKeys(keys + (kHasHotKey ? 1 : 0));
}

void DeleteEmptyRanges(Experiment& run) {
  const size_t keys = run.Scaled(200'000);
  run.Fill(keys, 1000);
  run.Start();
  for (size_t i = 1; i <= keys; ++i) {
    const std::string parent = NumberedKey("k", i * 7919 % keys);
    run.db().DeleteRange(parent + "/", parent + "0");
    if (i % (keys / 3) != 0) continue;
    run.db().FlushAll();
    run.db().WaitForCompactions();
  }
  run.ExpectKeys(keys);
}

template <bool kDeletes>
void RemoveLargeValues(Experiment& run) {
  constexpr size_t kOneIn = 21;
  const size_t keys = run.Scaled(200) * kOneIn;
  for (size_t i = 0; i < keys; ++i)
    run.db().Put(NumberedKey("k", i), Noise(i % kOneIn == 0 ? 1 << 20 : 4096));
  run.db().FlushAll();
  run.db().WaitForCompactions();
  for (size_t i = 0; i < keys; i += kOneIn)
    kDeletes ? run.db().Delete(NumberedKey("k", i)) : run.db().Put(NumberedKey("k", i), "moved");
  run.ExpectKeys(kDeletes ? keys - keys / kOneIn : keys);
}

// A replicated log: entries are appended, and all but the latest are cut off now and then.
void SlideWindow(Experiment& run) {
  const size_t step = run.Scaled(4000);
  for (size_t i = 0; i < 100 * step; ++i) {
    run.db().Put(NumberedKey("k", i), Noise(400));
    if (i % step == 0 && i > 20 * step) run.db().DeleteRange("k", NumberedKey("k", i - 20 * step));
  }
  run.ExpectKeys(21 * step);
}

// A few scattered writes at a time, each lot made a table, over a database that is much larger.
template <bool kReopens>
void WriteInSmallLots(Experiment& run) {
  const size_t keys = run.Scaled(100'000);
  run.Fill(keys, 500);
  run.Start();
  std::mt19937_64 random;
  for (size_t lot = 0; lot < run.Scaled(kReopens ? 100 : 400, 20); ++lot) {
    for (int i = 0; i < 20; ++i) run.db().Put(NumberedKey("k", random() % keys), Noise(500));
    kReopens ? run.Reopen() : run.db().FlushAll();
  }
  run.ExpectKeys(keys);
}

void OverwriteUnderSnapshot(Experiment& run) {
  const size_t keys = run.Scaled(100'000);
  run.Fill(keys, 500);
  run.Start();
  const std::shared_ptr<const void> snapshot = run.db().TakeSnapshot();
  std::mt19937_64 random;
  for (size_t i = 0; i < 2 * keys; ++i) run.db().Put(NumberedKey("k", random() % keys), Noise(500));
  run.db().FlushAll();
  run.db().WaitForCompactions();
  run.ExpectKeys(keys);
}

}  // namespace

std::vector<Workload> CompactionWorkloads() {
  return {{"compact_stops_writes", CompactBesideWriters},
          {"ingest_stops_writes", IngestBesideWriter},
          {"compact_needs_double", CompactTwice},
          {"sorted_ingest", IngestBetweenTwoKeys},
          {"small_ingests", IngestIntoGaps},
          {"ordered_keys_and_a_hot_one", AppendToStreams<1, true>, kSmallBuffer},
          {"ordered_streams", AppendToStreams<8, false>, kSmallBuffer},
          {"empty_range_deletions", DeleteEmptyRanges},
          {"delete_large_values", RemoveLargeValues<true>, {.deletes_much = true}},
          {"overwrite_large_values", RemoveLargeValues<false>},
          {"sliding_window", SlideWindow, kSmallBuffer},
          {"frequent_flushes", WriteInSmallLots<false>},
          {"frequent_reopening", WriteInSmallLots<true>},
          {"long_snapshot", OverwriteUnderSnapshot, kSmallBuffer}};
}

}  // namespace siftdb::bench
