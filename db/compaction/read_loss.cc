#include "db/compaction/read_loss.h"

#include <algorithm>

#include "db/version/read_state.h"
#include "db/version/run.h"
#include "db/version/sorted_run.h"
#include "table/read/block_access.h"

namespace siftdb::internal {
namespace {

using std::chrono::nanoseconds;

constexpr nanoseconds kStepTime{25};
constexpr nanoseconds kSeekTime{1500};
constexpr nanoseconds kProbeTime{25};  // with its share of false positives
constexpr nanoseconds kKeyRewriteTime{150};
constexpr nanoseconds kByteRewriteTime{2};
constexpr nanoseconds kJobTime = std::chrono::milliseconds(50);

// Level 0 takes about a quarter of a read, so at this discount merges can keep one core busy for
// each that reads, and no more.
constexpr int kDiscountAtRest = 4;

nanoseconds Priced(uint64_t count, nanoseconds each) { return static_cast<int64_t>(count) * each; }

// The most that one run of level 0 overlaps in the next level that has tables.
RunTotals TotalsUnderLevel0(const Version& version) {
  RunTotals most;
  if (version.runs().size() == version.level0().size()) return most;
  const Run below = version.runs()[version.level0().size()]->tables();
  for (const auto& run : version.level0()) {
    const RunTotals under = TotalsOf(Overlapping(below, RangeOf(run->tables())));
    if (under.bytes > most.bytes) most = under;
  }
  return most;
}

}  // namespace

ReadLoss ReadLoss::Of(const ColumnFamily& family) {
  const ReadCounters::Totals events = family.counts().events.Sum();
  const FilterCounters::Totals answers = family.counts().filter_answers.Sum();
  return {
      Priced(events.of(ReadEvent::kDeadKey) + events.of(ReadEvent::kOperand), kStepTime),
      Priced(events.of(ReadEvent::kLevel0Seek), kSeekTime),
      Priced(answers.of(FilterAnswer::kNegative, 0), kProbeTime),
  };
}

nanoseconds TimeToRewrite(uint64_t keys, uint64_t bytes) {
  return kJobTime + Priced(keys, kKeyRewriteTime) + Priced(bytes, kByteRewriteTime);
}

std::optional<Sweep> SweepPaidFor(const ReadLoss& loss, const Version& version, bool is_at_rest) {
  const auto runs = version.level0();
  const nanoseconds to_runs = (loss.seeks + loss.lookups) * (is_at_rest ? kDiscountAtRest : 1);
  if (runs.empty() || version.runs().size() < 2 || to_runs + loss.dead_entries < kJobTime)
    return std::nullopt;

  const RunTotals own = version.TotalsOfLevel(0);
  const RunTotals under = TotalsUnderLevel0(version);
  const nanoseconds alone = TimeToRewrite(own.keys, own.bytes);
  const nanoseconds down = TimeToRewrite(own.keys + under.keys, own.bytes + under.bytes);
  const Epoch newest = runs.front()->id().epoch;
  if (to_runs + loss.dead_entries >= down) return Sweep{newest};

  // Making level 0 one run gives most of the gain. That comes first if it is also the better buy,
  // by enough to make up for rewriting those runs twice.
  constexpr double kBetterBuy = 1.5;
  const double gain = 1 - 1 / static_cast<double>(runs.size());
  if (gain * down >= kBetterBuy * alone && gain * to_runs >= alone)
    return Sweep{newest, runs.back()->id().epoch};
  return std::nullopt;
}

}  // namespace siftdb::internal
