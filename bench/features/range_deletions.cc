// What range deletions cost to write, and what they cost the reads of other keys.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "bench/features/rows.h"
#include "bench/features/scratch_database.h"
#include "bench/workload/dataset.h"

namespace siftdb::bench {
namespace {

// The bounds of the stored keys with indexes in [first, end).
class StoredRange {
 public:
  StoredRange(const KeySpace& keys, size_t first, size_t end)
      : lower_bound_(keys.Key(StoredKey(first))), upper_bound_(keys.Key(StoredKey(end))) {}

  void DeleteFrom(DB& db) const { CheckOk(db.DeleteRange(lower_bound_, upper_bound_)); }

 private:
  std::string lower_bound_;
  std::string upper_bound_;
};

Nanoseconds TimeDeletions(ScratchDatabase& db, const std::vector<StoredRange>& ranges) {
  const Stopwatch watch;
  for (const StoredRange& range : ranges) range.DeleteFrom(*db);
  return watch.Elapsed() / ranges.size();
}

void ExpectKeyCount(ScratchDatabase& db, size_t expected) {
  if (const size_t count = db.CountKeys(); count != expected) {
    Fail(count, " keys are left instead of ", expected);
  }
}

// An engine may hide the cost of its range deletions in the making of an iterator.
Nanoseconds TimeSeeksOfNewIterators(ScratchDatabase& db, Steps seeks) {
  const Stopwatch watch;
  for (const Step& seek : seeks) {
    Iterator it = db->NewIterator();
    it.Seek(seek.key());
    if (it.key() != seek.key() || it.value() != seek.value()) FailAt(seek);
  }
  return watch.Elapsed() / seeks.size();
}

}  // namespace

// Each wide range covers at least half of the keys, and overlaps all the others.
void MeasureDeleteRange(const Settings& settings) {
  constexpr size_t kRounds = 10;
  Dataset dataset(settings.shape, settings.Scaled(1'000'000));
  const KeySpace keys(settings.shape, dataset.keys());
  ScratchDatabase narrow(settings);
  narrow.Load(dataset.SequentialFill().steps());
  ScratchDatabase wide(settings, *narrow);

  const std::vector<uint32_t> indexes = dataset.Sample(settings.Scaled(10'000));
  std::array<std::vector<StoredRange>, kRounds> narrow_ranges;
  std::array<std::vector<StoredRange>, kRounds> wide_ranges;
  size_t least_margin = dataset.keys();
  for (size_t i = 0; i < indexes.size(); ++i) {
    const size_t margin = 1 + indexes[i] / 4;
    least_margin = std::min(least_margin, margin);
    narrow_ranges[i % kRounds].emplace_back(keys, indexes[i], indexes[i] + 1);
    wide_ranges[i % kRounds].emplace_back(keys, margin, dataset.keys() - margin);
  }

  // The keys stay in the tables, so that the later ranges have as much to cover as the first.
  const Snapshot keeper = wide->GetSnapshot();
  const auto [wide_time, narrow_time] = Interleave(
      kRounds, [&](size_t round) { return TimeDeletions(wide, wide_ranges[round]); },
      [&](size_t round) { return TimeDeletions(narrow, narrow_ranges[round]); });
  PrintRatio("`DeleteRange`: most of the keys / one key", wide_time, narrow_time, AtMost(2));
  ExpectKeyCount(narrow, dataset.keys() - indexes.size());
  ExpectKeyCount(wide, 2 * least_margin);
}

// The ranges are spread evenly, and each hides a key that a snapshot keeps, so none can be dropped.
void MeasureReadsAmongRangeDeletions(const Settings& settings) {
  constexpr size_t kKeysPerRange = 100;
  const size_t ranges = settings.Scaled(10'000);
  Dataset dataset(settings.shape, ranges * kKeysPerRange);
  const KeySpace keys(settings.shape, dataset.keys());
  ScratchDatabase with(settings);
  with.Load(dataset.RandomFill().steps());
  ScratchDatabase without(settings, *with);
  const Snapshot keeper = with->GetSnapshot();
  for (size_t first = 0; first < dataset.keys(); first += kKeysPerRange) {
    StoredRange(keys, first, first + 1).DeleteFrom(*with);
  }

  const Script misses = dataset.MissingReads(dataset.keys());
  Script gets;
  Script seeks;
  for (const uint32_t index : dataset.Sample(dataset.keys() / 5)) {
    if (index % kKeysPerRange == 0) continue;
    dataset.AddGet(StoredKey(index), gets);
    dataset.AddScan(StoredKey(index), 1, seeks);
  }

  for (const std::string place : {"in the write buffer", "flushed"}) {
    if (place == "flushed") with.Load({});
    const std::string title = "range deletions " + place + ": ";
    const auto compare = [&](const char* call, const auto& time, const Script& reads) {
      time(with, reads.steps());  // fills the block cache
      time(without, reads.steps());
      const auto [slowed, plain] = TimeByTurns(reads.steps(), time, with, without);
      PrintRatio(title + call + ", with / without", slowed, plain, AtMost(2));
    };
    compare("`Get` of a present key", TimeSteps, gets);
    compare("`Get` of a missing key", TimeSteps, misses);
    compare("`Seek`", TimeSteps, seeks);
    compare("`NewIterator` and `Seek`", TimeSeeksOfNewIterators, seeks);
    PrintFigure(title + "still live", static_cast<double>(with->GetStats().range_deletions),
                AtLeast(static_cast<double>(ranges)));
    ExpectKeyCount(with, dataset.keys() - ranges);
  }
}

}  // namespace siftdb::bench
