// Ways to make tables: in bulk, with each codec, and with or without their large values.

#include <filesystem>
#include <string>
#include <vector>

#include "bench/compare/batch_session.h"
#include "bench/engines/siftdb_client.h"
#include "bench/features/rows.h"
#include "bench/features/scratch_database.h"
#include "bench/support/arithmetic.h"
#include "bench/workload/dataset.h"

namespace siftdb::bench {

// Each load ends when all its keys are in the database's tables, and durable.
void MeasureBulkLoad(const Settings& settings) {
  constexpr size_t kRounds = 3;
  const size_t keys = settings.Scaled(3'000'000);
  Dataset dataset(settings.shape, keys);
  Dataset twin(settings.shape, keys);
  const Script sorted = dataset.SequentialFill();
  const Script shuffled = twin.RandomFill();
  const Script scan = dataset.FullScan();

  const auto time_load = [&](const auto& load) {
    ScratchDatabase db(settings);
    const Stopwatch watch;
    load(db);
    CheckOk(db->Flush());
    const Nanoseconds time = watch.Elapsed() / keys;
    db.Run(scan.steps());
    return time;
  };
  const auto by_put = [&](const Script& puts) {
    return [&](size_t) { return time_load([&](ScratchDatabase& db) { db.Run(puts.steps()); }); };
  };
  const auto by_table = [&](IngestOptions options) {
    return [&, options](size_t) {
      const ScratchDirectory staging(settings.directory);
      const std::filesystem::path table = staging.path() / "bulk.sst";
      return time_load([&](ScratchDatabase& db) {
        WriteTable(table, sorted.steps());
        CheckOk(db->Ingest({table}, options));
      });
    };
  };

  const auto [linked, copied, in_order, at_random] =
      Interleave(kRounds, by_table({.link = true}), by_table({}), by_put(sorted), by_put(shuffled));
  PrintRatio("loading a key: `Put` in order / `TableWriter` and a linking `Ingest`", in_order,
             linked, AtLeast(3));
  PrintRatio("the same with a copying `Ingest`", in_order, copied, AtLeast(3));
  PrintRatio("`Put` at random / `TableWriter` and a copying `Ingest`", at_random, copied,
             AtLeast(3));
}

// No block is cached, so every read pays for the codec.
void MeasureCodecs(const Settings& settings) {
  Dataset dataset(settings.shape, settings.Scaled(1'000'000));
  const Script fill = dataset.SequentialFill();
  ScratchDatabase none(settings, {.compression = Compression::kNone});
  ScratchDatabase snappy(settings, {.compression = Compression::kSnappy});
  ScratchDatabase zstd(settings, {.compression = Compression::kZstd});
  const auto load = [&](const std::string& name, ScratchDatabase& db) {
    db.Load(fill.steps());
    CheckOk(db->Compact());
    PrintFigure(name + ": table bytes per byte stored",
                Per(db.TableFileBytes(), fill.payload_bytes()));
  };
  load("no compression", none);
  load("Snappy", snappy);
  load("Zstandard", zstd);

  const auto uncached = [](ScratchDatabase& db, Steps reads) {
    return db.Run(reads, {.fill_cache = false});
  };
  const auto [none_read, snappy_read, zstd_read] =
      TimeByTurns(dataset.UniformReads(dataset.keys() / 10).steps(), uncached, none, snappy, zstd);
  PrintRatio("an uncached `Get`: Snappy / no compression", snappy_read, none_read);
  PrintRatio("an uncached `Get`: Zstandard / no compression", zstd_read, none_read);
}

// Where value files begin to pay, for 400 MB of values in a tree of a few levels.
void MeasureLargeValueSize(const Settings& settings) {
  for (const size_t value_bytes : {512, 1024, 2048, 4096}) {
    Dataset dataset(settings.shape, settings.Scaled(400'000'000) / value_bytes + 100, value_bytes);
    const Script fill = dataset.RandomFill();
    const auto options = [](size_t from_bytes) {
      return Options{.write_buffer_size = 8 << 20,
                     .block_cache_size = 32 << 20,
                     .large_value_size = from_bytes};
    };
    ScratchDatabase tables(settings, options(SIZE_MAX));
    ScratchDatabase files(settings, options(kMinLargeValueBytes));
    const auto load = [&](ScratchDatabase& db) {
      const Stopwatch watch;
      db.Load(fill.steps());
      return Nanoseconds(watch.Elapsed() / dataset.keys());
    };
    const std::string title =
        std::to_string(value_bytes) + "-byte values, in tables / in value files: ";
    PrintRatio(title + "fill", load(tables), load(files));
    const auto [table_read, file_read] =
        TimeByTurns(dataset.UniformReads(dataset.keys() / 4).steps(), TimeSteps, tables, files);
    PrintRatio(title + "`Get`", table_read, file_read);
    const Script scan = dataset.FullScan();
    PrintRatio(title + "scan", tables.Run(scan.steps()), files.Run(scan.steps()));
  }
}

void MeasureLargeValueBatches(const Settings& settings) {
  constexpr size_t kRounds = 7;
  constexpr size_t kValueBytes = 4096;
  const ReadOptions uncached{.fill_cache = false};
  Dataset dataset(settings.shape, settings.Scaled(400'000'000) / kValueBytes + 100, kValueBytes);
  ScratchDatabase db(settings);
  db.Load(dataset.RandomFill().steps());
  const auto compare = [&](const std::string& source, bool is_cold, Target target) {
    const auto next_reads = [&] {
      if (is_cold) db.directory().EvictPages();
      return dataset.UniformReads(dataset.keys() / 50);
    };
    BatchSession<SiftDbClient> batches(*db, uncached, WriteOptions());
    const auto [alone, batched] = Interleave(
        kRounds, [&](size_t) { return db.Run(next_reads().steps(), uncached); },
        [&](size_t) { return TimeAll(batches, next_reads().steps()); });
    PrintRatio("4 KiB values " + source + ": `Get` / `MultiGet`", alone, batched, target);
  };
  compare("in the page cache", /*is_cold=*/false, {});
  compare("on the device", /*is_cold=*/true, AtLeast(3));
  db.Reopen({.direct_reads = true});
  compare("by direct reads", /*is_cold=*/false, AtLeast(3));
}

}  // namespace siftdb::bench
