// The store's other uses of filters: their kinds, prefixes, rebuilding, and `MayContain`.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/str_format.h"
#include "bench/features/rows.h"
#include "bench/features/scratch_database.h"
#include "bench/support/arithmetic.h"
#include "bench/workload/dataset.h"

namespace siftdb::bench {
namespace {

double FalsePositivePercent(const Stats& stats) {
  return 100 *
         Per(stats.filter_false_positives, stats.filter_false_positives + stats.filter_negatives);
}

// A wide-column layout: a row's cells are the keys that start with its name.
constexpr char kRowDelimiter = '/';
constexpr size_t kColumns = 5;

std::string RowPrefix(Position row) {
  return absl::StrFormat("%010d%c", static_cast<uint32_t>(row), kRowDelimiter);
}

// Each step's key is a row, which a `kGet` must find whole and a `kMiss` not at all.
Nanoseconds TimeRowScans(ScratchDatabase& db, Steps rows) {
  const Stopwatch watch;
  for (const Step& row : rows) {
    size_t cells = 0;
    CheckOk(db->Scan({.prefix = std::string(row.key())}, [&](std::string_view, std::string_view) {
      ++cells;
      return true;
    }));
    if (cells != (row.action() == Action::kGet ? kColumns : 0)) FailAt(row);
  }
  return watch.Elapsed() / rows.size();
}

}  // namespace

// Both have the default bits. They are read-only while asked, or the misses would merge their runs.
void MeasureDefaultFilters(const Settings& settings) {
  Dataset dataset(settings.shape, settings.keys);
  const Script fill = dataset.RandomFill();
  const Script misses = dataset.MissingReads(dataset.keys());
  ScratchDatabase ours(settings);
  ScratchDatabase bloom(settings, {.filter_kind = FilterKind::kBloom});
  const auto wasted_percent = [&](ScratchDatabase& db) {
    return 100 * Per(db->GetStats().filter_false_positives, misses.steps().size());
  };
  const auto compare = [&](const std::string& tree) {
    for (ScratchDatabase* db : {&ours, &bloom}) db->Reopen({.read_only = true});
    const auto [our_miss, bloom_miss] = TimeByTurns(misses.steps(), TimeSteps, ours, bloom);
    PrintFigure(tree + ": wasted reads in 100 misses", wasted_percent(ours), AtMost(0.3));
    PrintFigure(tree + ": the same with Bloom filters", wasted_percent(bloom));
    PrintRatio(tree + ": a miss, default filters / Bloom", our_miss, bloom_miss, AtMost(1));
  };

  for (ScratchDatabase* db : {&ours, &bloom}) {
    db->Run(fill.steps());
    CheckOk((*db)->WaitForCompactions());
  }
  compare("as loaded");
  for (ScratchDatabase* db : {&ours, &bloom}) {
    db->Reopen({});
    CheckOk((*db)->Compact());
  }
  compare("compacted");
}

// Both are asked for the rate that RocksDB publishes for its Ribbon filter, at 7.05 bits a key.
void MeasureRibbon(const Settings& settings) {
  constexpr double kRate = 0.0095;
  Dataset dataset(settings.shape, settings.Scaled(1'000'000));
  const Script fill = dataset.RandomFill();
  ScratchDatabase bloom(settings,
                        {.filter_false_positive_rate = kRate, .filter_kind = FilterKind::kBloom});
  ScratchDatabase ribbon(settings,
                         {.filter_false_positive_rate = kRate, .filter_kind = FilterKind::kRibbon});
  for (ScratchDatabase* db : {&bloom, &ribbon}) {
    db->Load(fill.steps());
    CheckOk((*db)->Compact());
  }

  const auto [ribbon_miss, bloom_miss] =
      TimeByTurns(dataset.MissingReads(dataset.keys()).steps(), TimeSteps, ribbon, bloom);
  PrintFigure("Ribbon: bits a key", FilterBitsPerKey(ribbon->GetStats()), AtMost(7));
  PrintFigure("Ribbon: false positives, %", FalsePositivePercent(ribbon->GetStats()), AtMost(1));
  PrintFigure("Bloom: bits a key", FilterBitsPerKey(bloom->GetStats()));
  PrintFigure("Bloom: false positives, %", FalsePositivePercent(bloom->GetStats()));
  PrintRatio("a miss: Ribbon / Bloom", ribbon_miss, bloom_miss);
  ribbon.Run(dataset.UniformReads(dataset.keys() / 10).steps());
}

void MeasurePrefixFilters(const Settings& settings) {
  Dataset dataset(KeyShape::kNumbers, settings.Scaled(250'000));
  const ValuePool values(Dataset::kDefaultValueBytes);
  Script cells;
  for (size_t column = 0; column < kColumns; ++column) {
    for (const uint32_t index : dataset.Sample(dataset.keys())) {
      const Position row = StoredKey(index);
      cells.Add(Action::kPut, RowPrefix(row) + std::to_string(column), values.Value(row, column));
    }
  }
  Script absent_rows;
  Script present_rows;
  for (const uint32_t index : dataset.Sample(dataset.keys() / 4)) {
    absent_rows.Add(Action::kMiss, RowPrefix(MissingKey(index)));
    present_rows.Add(Action::kGet, RowPrefix(StoredKey(index)));
  }
  ScratchDatabase plain(settings);
  ScratchDatabase filtered(settings, {.prefix_delimiter = kRowDelimiter});
  for (ScratchDatabase* db : {&plain, &filtered}) {
    db->Load(cells.steps());
    // Scans set off compactions, which would leave the two with different runs.
    db->Reopen({.read_only = true});
  }

  const auto [plain_absent, filtered_absent] =
      TimeByTurns(absent_rows.steps(), TimeRowScans, plain, filtered);
  PrintRatio("absent prefixes: blocks read, without / with prefix filters",
             static_cast<double>(plain->GetStats().data_block_reads),
             static_cast<double>(filtered->GetStats().data_block_reads), AtLeast(5));
  PrintRatio("absent prefixes: a scan, without / with", plain_absent, filtered_absent);

  // So that both caches hold the same blocks.
  for (ScratchDatabase* db : {&plain, &filtered, &plain, &filtered}) {
    TimeRowScans(*db, present_rows.steps());
  }
  const auto [plain_present, filtered_present] =
      TimeByTurns(present_rows.steps(), TimeRowScans, plain, filtered);
  PrintRatio("present prefixes: a scan, without / with", plain_present, filtered_present);
}

// The tree is one run under a few overwrites, just enough for `Compact` to rewrite each table: the
// cheapest rewrite that there is.
void MeasureRebuildFilters(const Settings& settings) {
  constexpr size_t kRounds = 5;
  Dataset dataset(settings.shape, settings.Scaled(2'000'000));
  ScratchDatabase db(settings);
  db.Load(dataset.SequentialFill().steps());
  CheckOk(db->Compact());

  const auto rewrite = [&](size_t) {
    db.Run(dataset.Overwrites(std::max<size_t>(dataset.keys() / 1000, 500)).steps());
    const Stats before = db->GetStats();
    const Stopwatch watch;
    CheckOk(db->Compact());
    const Nanoseconds time = watch.Elapsed();
    const uint64_t written = db->GetStats().compaction_bytes_written;
    if (Per(written - before.compaction_bytes_written, before.table_bytes) < 0.9) {
      Fail("Compact did not rewrite the tables");
    }
    return time / dataset.keys();
  };
  const auto rebuild = [&](size_t round) {
    const double bits = round % 2 == 0 ? 12 : 10;
    const Stopwatch watch;
    CheckOk(db->RebuildFilters({.bits_per_key = bits}));
    const Nanoseconds time = watch.Elapsed();
    if (std::abs(FilterBitsPerKey(db->GetStats()) - bits) > 1) Fail("the filters are not new");
    return time / dataset.keys();
  };
  const auto [rewritten, rebuilt] = Interleave(kRounds, rewrite, rebuild);
  PrintRatio("new filters, a key: `Compact` / `RebuildFilters`", rewritten, rebuilt, AtLeast(3));
  db.Run(dataset.UniformReads(dataset.keys() / 10).steps());
}

// On the tree as loading leaves it, with keys in the write buffer too.
void MeasureMayContain(const Settings& settings) {
  constexpr size_t kRounds = 10;
  Dataset dataset(settings.shape, settings.Scaled(1'500'000));
  const Script fill = dataset.RandomFill();
  const Script misses = dataset.MissingReads(dataset.keys());
  ScratchDatabase db(settings);
  db.Run(fill.steps());
  CheckOk(db->WaitForCompactions());

  for (const Step& put : fill.steps()) {
    if (!db->MayContain(put.key())) FailAt(put);
  }
  const auto may_contain = [&](const Step& step) { return db->MayContain(step.key()); };
  PrintFigure("`MayContain`: absent keys let through, %",
              100 * Per(std::ranges::count_if(misses.steps(), may_contain), misses.steps().size()));
  PrintFigure("`MayContain`: blocks read", static_cast<double>(db->GetStats().data_block_reads),
              AtMost(0));

  // Neither asks for the other's keys, whose filter lines would be in the processor's cache.
  const auto [got, asked] = Interleave(
      kRounds, [&](size_t round) { return db.Run(Part(misses.steps(), 2 * round, 2 * kRounds)); },
      [&](size_t round) {
        const Steps steps = Part(misses.steps(), 2 * round + 1, 2 * kRounds);
        const Stopwatch watch;
        std::ranges::for_each(steps, may_contain);
        return watch.Elapsed() / steps.size();
      });
  PrintRatio("an absent key: `Get` / `MayContain`", got, asked);
}

}  // namespace siftdb::bench
