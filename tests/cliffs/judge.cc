#include "tests/cliffs/judge.h"

#include <algorithm>
#include <array>
#include <cstddef>

#include "absl/strings/str_format.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

constexpr uint64_t kBuffer = kCliffBufferBytes;
constexpr double kMaxDiskOverLive = 1.3;

// A flush, and two merges into a level that is up to eight times as large.
constexpr double kMaxWritten = 15;
// A flush, and merges of small tables with their neighbours.
constexpr double kMaxWrittenByAppends = 3;

// A cost that is linear in the size comes out at 4, and one more level adds less than this.
constexpr double kMaxGrowth = 2.5;

// `amount` may be `limit` for each of `units`, and `allowance` more.
struct Cost {
  const char* name;
  uint64_t amount;
  uint64_t units;
  double limit;
  uint64_t allowance = 0;

  double PerUnit(uint64_t less) const {
    return static_cast<double>(amount - std::min(amount, less)) /
           static_cast<double>(std::max<uint64_t>(units, 1));
  }
  bool IsOverBound() const { return PerUnit(allowance) > limit; }
  // Growth counts only once the cost is a good part of its bound.
  bool HasOutgrown(const Cost& small) const {
    return small.units > 0 &&
           PerUnit(allowance) > std::max(kMaxGrowth * small.PerUnit(0), limit / 2);
  }
};

// New keys in order need no merging, once each stream has filled a table.
bool OnlyAppends(const Scenario& scenario, const FamilyMix& mix) {
  return scenario.bytes_per_flush == 0 && mix.is_ordered() && mix.streams <= 3 &&
         mix.expiring_percent == 0 && mix.purge == Purge::kNone &&
         std::ranges::all_of(std::array{Operation::kMerge, Operation::kDelete, Operation::kPop,
                                        Operation::kDeleteRange, Operation::kIngest},
                             [&](Operation operation) { return mix.weight_of(operation) == 0; });
}

std::vector<Cost> CostsOf(const Scenario& scenario, const FamilyMix& mix,
                          const FamilyCounts& counts) {
  // Keys in random order land among the dead, so each that is popped has a stretch of its own
  // before it. An iterator walks a few keys of any stretch, as that is quicker than a leap.
  const uint64_t steps_before_leaps = mix.is_ordered() ? 0 : 8 * counts.popped_keys;
  return {
      {"bytes written for each byte put", counts.table_bytes_written, counts.bytes_put,
       OnlyAppends(scenario, mix) ? kMaxWrittenByAppends : kMaxWritten, kBuffer},
      {"bytes written while idle", counts.bytes_written_while_idle, 1, 0},
      // Somebody has to find out that a key is dead, in each direction.
      {"dead keys for each seek", counts.dead_keys_skipped, counts.seeks, 32,
       2 * counts.deaths + steps_before_leaps},
      {"stored bytes for each live byte", counts.table_bytes + counts.value_file_bytes,
       counts.live_bytes, kMaxDiskOverLive, kBuffer / 2},
      {"tables for each buffer of data", counts.tables, counts.table_bytes / kBuffer, 8, 12},
      // Twelve in all. Up to seven are a level 0 that is filling, which is no growth.
      {"sorted runs", counts.peak_runs, 1, 9, 3},
      {"write buffers of memory", counts.peak_memtable_bytes, scenario.write_buffer_bytes, 3,
       kBuffer},
      {"index and filter bytes for each live key or kilobyte", counts.index_and_filter_bytes,
       counts.live_keys + counts.live_bytes / 1024, 16, kBuffer / 4},
  };
}

std::vector<Cost> CostsOf(const Scenario& scenario, const Counts& counts) {
  uint64_t live_bytes = 0;
  uint64_t bytes_put = 0;
  for (const FamilyCounts& family : counts.families) {
    live_bytes += family.live_bytes;
    bytes_put += family.bytes_put;
  }
  // A family's memtable may hide 256 KiB before it is flushed for that, and the log is as below.
  const uint64_t slack_bytes =
      counts.families.size() * (256 << 10) + 6 * scenario.write_buffer_bytes;
  return {
      {"bytes of all files for each byte put", counts.file_bytes_written, bytes_put, kMaxWritten},
      {"disk for each live byte", counts.disk_bytes, live_bytes, kMaxDiskOverLive, slack_bytes},
      {"write buffers of log for each family", counts.peak_log_bytes,
       scenario.write_buffer_bytes * counts.families.size(), 4, 2 * kBuffer}};
}

void Compare(const std::vector<Cost>& small, const std::vector<Cost>& large,
             const std::string& subject, std::vector<std::string>& cliffs) {
  for (size_t i = 0; i < small.size(); ++i) {
    const bool is_over = small[i].IsOverBound() || large[i].IsOverBound();
    if (!is_over && !large[i].HasOutgrown(small[i])) continue;
    cliffs.push_back(absl::StrFormat("%s %s: %.2f (%d/%d), then %.2f (%d/%d); limit %g; %s",
                                     small[i].name, is_over ? "is over its bound" : "grows",
                                     small[i].PerUnit(0), small[i].amount, small[i].units,
                                     large[i].PerUnit(0), large[i].amount, large[i].units,
                                     large[i].limit, subject));
  }
}

}  // namespace

std::vector<std::string> JudgeCounts(const Scenario& scenario, const Counts& small,
                                     const Counts& large) {
  const std::string whole = absl::StrFormat(
      "seed=%d families=%d rate=%dK snapshots=%d%% flushes=%dK buffer=%dK", scenario.seed,
      scenario.families.size(), scenario.bytes_per_second >> 10, scenario.snapshot_percent,
      scenario.bytes_per_flush >> 10, scenario.write_buffer_bytes >> 10);
  std::vector<std::string> cliffs;
  Compare(CostsOf(scenario, small), CostsOf(scenario, large), whole, cliffs);
  for (size_t i = 0; i < scenario.families.size(); ++i) {
    const FamilyMix& mix = scenario.families[i];
    Compare(CostsOf(scenario, mix, small.families[i]), CostsOf(scenario, mix, large.families[i]),
            absl::StrFormat("%s, family %d: %s", whole, i, mix.ToString()), cliffs);
  }
  return cliffs;
}

absl::StatusOr<std::vector<std::string>> FindCliffs(const Scenario& scenario) {
  SIFTDB_ASSIGN_OR_RETURN(const Counts small, RunScenario(scenario, kSmallRunBytes));
  SIFTDB_ASSIGN_OR_RETURN(const Counts large, RunScenario(scenario, kLargeRunBytes));
  return JudgeCounts(scenario, small, large);
}

}  // namespace siftdb::test
