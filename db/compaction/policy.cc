#include "db/compaction/policy.h"

#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "db/compaction/level_picker.h"
#include "db/format/settings.h"
#include "db/version/run.h"
#include "memtable/memtable.h"
#include "table/read/block_access.h"

namespace siftdb::internal {
namespace {

using std::chrono::nanoseconds;

// Reads that are slower than they need be pay for the work that would speed them up. These are the
// rough prices.
constexpr nanoseconds kStepTime{25};
constexpr nanoseconds kSeekTime{1500};
constexpr nanoseconds kRewriteTime{300};
constexpr nanoseconds kJobTime = std::chrono::milliseconds(50);

// A search for garbage may look at this many tables for each pick since the last.
constexpr size_t kTablesSearchedPerPick = 64;

// While a family is written to, its levels mostly bound the dead share by themselves.
constexpr double kDeadShareWhileBusy = 0.5;

// Less than this is not worth a table of its own.
constexpr size_t kLeastDeadMemtableBytes = size_t{256} << 10;

nanoseconds Priced(uint64_t count, nanoseconds each) { return static_cast<int64_t>(count) * each; }

nanoseconds TimeLostToDeadEntries(const ColumnFamily& family) {
  const ReadCounters& counters = family.counts().events;
  return Priced(counters.Total(ReadEvent::kDeadKey) + counters.Total(ReadEvent::kOperand),
                kStepTime);
}

nanoseconds TimeToRewrite(uint64_t keys) { return kJobTime + Priced(keys, kRewriteTime); }

// Of level 0, and of what lies under its newest run in the next level that has tables.
uint64_t KeysInSweep(const Version& version) {
  uint64_t keys = version.TotalsOfLevel(0).keys;
  if (version.runs().size() == version.level0().size()) return keys;
  const Run below = version.runs()[version.level0().size()]->tables();
  uint64_t most = 0;
  for (const auto& run : version.level0())
    most = std::max(most, TotalsOf(Overlapping(below, RangeOf(run->tables()))).keys);
  return keys + most;
}

}  // namespace

std::optional<CompactionPlan> CompactionPolicy::Pick(const ColumnFamily& family,
                                                     const Version& version, ReadPoint horizon,
                                                     Acceptor accept) {
  const TargetSizes sizes(family.write_buffer_bytes());
  collects_as_at_rest_ |= scrutiny_ == Scrutiny::kAtRest;
  LookForGarbage(version, horizon);
  if (auto plan = PlanDrops(version); plan.has_value() && accept(*plan)) return plan;
  if (auto plan = PickForShape(version, sizes, accept)) return plan;
  if (auto plan = PickGarbage(version, sizes, accept)) return plan;
  if (auto plan = PickValueFiles(version.value_files(), sizes, accept)) return plan;

  // Level 0 also goes down once iterators have lost as much time to it as that takes.
  const nanoseconds lost = TimeLostToDeadEntries(family) +
                           Priced(family.counts().events.Total(ReadEvent::kLevel0Seek), kSeekTime);
  if (version.level0().empty() || sweep_through_ != Epoch{}) loss_settled_ = lost;
  if (version.runs().size() < 2 || lost - loss_settled_ < kJobTime ||
      lost - loss_settled_ < TimeToRewrite(KeysInSweep(version)))
    return std::nullopt;
  loss_settled_ = lost;
  return Sweep(version, sizes, accept);
}

std::optional<CompactionPlan> CompactionPolicy::PickForShape(const Version& version,
                                                             const TargetSizes& sizes,
                                                             Acceptor accept) {
  // A sweep that was cut short, by `Close` or otherwise, shows in its trimmed tables.
  for (const auto& run : version.level0()) {
    if (run->totals().trimmed_tables > 0)
      sweep_through_ = std::max(sweep_through_, run->id().epoch);
  }
  if (version.level0().empty() || version.level0().back()->id().epoch > sweep_through_)
    sweep_through_ = {};
  if (auto plan = PlanIntraLevel0(version, sweep_through_, sizes)) {
    if (accept(*plan)) return plan;
  }

  std::array<double, kLastLevel> scores = LevelScores(version, sizes);
  if (sweep_through_ != Epoch{}) scores[0] = std::max(scores[0], 1.0);
  for (;;) {
    const auto level = static_cast<int>(std::ranges::max_element(scores) - scores.begin());
    if (std::exchange(scores[level], 0) < 1) return std::nullopt;
    if (level == 0) {
      if (auto plan = Sweep(version, sizes, accept)) return plan;
      continue;
    }
    for (const RunSlice& table : PushDownCandidates(version, level, turn_++, sizes)) {
      if (CompactionPlan plan = PlanPushDown(version, table, sizes); accept(plan)) return plan;
    }
  }
}

std::optional<CompactionPlan> CompactionPolicy::PickForSpace(const Version& version,
                                                             ReadPoint horizon) {
  Scrutinize(Scrutiny::kPeriodic);
  LookForGarbage(version, horizon);
  if (auto plan = PlanDrops(version)) return plan;
  if (garbage_.empty() || garbage_.front().remedy != Garbage::Remedy::kRewrite)
    return PickCollectionForSpace(version.value_files());
  return CompactionPlan::InPlace(*garbage_.front().table.FindIn(version), CompactionAction::kMerge);
}

// Leaves at the front of `garbage_` a table that is in the version, if any.
void CompactionPolicy::LookForGarbage(const Version& version, ReadPoint horizon) {
  while (!garbage_.empty() && !garbage_.front().table.FindIn(version)) garbage_.pop_front();
  const bool is_affordable =
      ++picks_since_search_ * kTablesSearchedPerPick >= version.totals().tables;
  if (!is_affordable && (scrutiny_ == Scrutiny::kAfterChange || !garbage_.empty())) return;

  const Search search{version.runs().empty() ? nullptr : version.runs().front(),
                      version.totals().bytes, horizon.sequence, scrutiny_};
  const bool is_known = fruitless_.has_value() && fruitless_->bytes == search.bytes &&
                        fruitless_->newest_run.lock() == search.newest_run.lock() &&
                        fruitless_->horizon == search.horizon &&
                        fruitless_->scrutiny >= scrutiny_ &&
                        version.totals().stale_at > horizon.time;
  if (!is_known) {
    const double dead_share = scrutiny_ == Scrutiny::kAtRest     ? kDeadShareAtRest
                              : scrutiny_ == Scrutiny::kPeriodic ? kDeadShareWhileBusy
                                                                 : 1;
    const std::vector<Garbage> found = FindGarbage(version, horizon, dead_share, turn_++);
    garbage_.assign(found.begin(), found.end());
    picks_since_search_ = 0;
    fruitless_ = found.empty() ? std::optional(search) : std::nullopt;
  }
  // One remedy may bring on the next, so the scrutiny lasts until nothing is left.
  if (garbage_.empty()) scrutiny_ = Scrutiny::kAfterChange;
}

std::optional<CompactionPlan> CompactionPolicy::PlanDrops(const Version& version) {
  CompactionPlan plan{.inputs = {}, .output = {}, .action = CompactionAction::kDrop};
  for (const Garbage& garbage : garbage_) {
    if (garbage.remedy != Garbage::Remedy::kDrop) break;
    if (const auto table = garbage.table.FindIn(version)) plan.inputs.push_back(*table);
  }
  return plan.inputs.empty() ? std::nullopt : std::optional(std::move(plan));
}

std::optional<CompactionPlan> CompactionPolicy::PickGarbage(const Version& version,
                                                            const TargetSizes& sizes,
                                                            Acceptor accept) {
  constexpr size_t kMaxTries = 16;
  size_t tries = 0;
  for (const Garbage& garbage : garbage_) {
    const std::optional<RunSlice> table = garbage.table.FindIn(version);
    if (!table.has_value() || garbage.remedy == Garbage::Remedy::kDrop) continue;
    if (++tries > kMaxTries) break;
    if (garbage.remedy == Garbage::Remedy::kRewrite) {
      CompactionPlan plan = CompactionPlan::InPlace(*table, CompactionAction::kMerge);
      plan.output_bytes = std::llround(static_cast<double>(plan.output_bytes) * garbage.live_share);
      if (accept(plan)) return plan;
    } else if (table->id.level == 0) {
      if (auto plan = Sweep(version, sizes, accept)) return plan;
    } else if (CompactionPlan plan = PlanPushDown(version, *table, sizes); accept(plan)) {
      return plan;
    }
  }
  return std::nullopt;
}

std::optional<CompactionPlan> CompactionPolicy::PickValueFiles(const ValueFileSet& files,
                                                               const TargetSizes& sizes,
                                                               Acceptor accept) {
  const double dead_share = collects_as_at_rest_ ? kDeadValueShareAtRest : kDeadValueShareWhileBusy;
  // Garbage among the tables may yet show more values to be dead.
  if (garbage_.empty() && !IsTooDead(files, dead_share)) collects_as_at_rest_ = false;
  return PickCollection(files, dead_share, sizes, accept);
}

// A sweep keeps to the runs that it began with. Taking in newer ones would send it back to the
// first key, and under steady writes it would never reach the last.
std::optional<CompactionPlan> CompactionPolicy::Sweep(const Version& version,
                                                      const TargetSizes& sizes, Acceptor accept) {
  const Epoch through =
      sweep_through_ != Epoch{} ? sweep_through_ : version.level0().front()->id().epoch;
  std::optional<CompactionPlan> plan = PlanSweepStep(version, through, sizes);
  if (!plan.has_value() || !accept(*plan)) return std::nullopt;
  sweep_through_ = through;
  return plan;
}

uint64_t CompactionDebtOf(const ColumnFamily& family) {
  const std::shared_ptr<const ReadState> state = family.state();
  return state != nullptr
             ? CompactionDebtBytes(*state->version, TargetSizes(family.write_buffer_bytes()))
             : 0;
}

bool FlushPolicy::IsDue(const ColumnFamily& family, const ReadState& state, WallTime time,
                        bool someone_waits) {
  const Memtable& memtable = *state.memtables.front();
  const Sequence last = std::max(memtable.last_sequence(), state.flushed_sequence);
  is_at_rest_ = std::exchange(last_sequence_, last) == last;
  if (memtable.empty()) return false;
  const nanoseconds lost = TimeLostToDeadEntries(family);
  if (std::exchange(first_sequence_, memtable.first_sequence()) != memtable.first_sequence()) {
    loss_before_ = lost;
    tombstones_weighed_ = 0;
  }

  // One that is being written will soon be flushed anyway, unless someone is waiting.
  const bool is_last_chance = is_at_rest_ || someone_waits;
  if (is_last_chance && family.IsFull(memtable)) return true;
  const bool has_other_tables =
      std::exchange(weighed_against_, state.version).lock() != state.version;
  if (is_last_chance && (std::exchange(weighed_through_, last) != last || has_other_tables)) {
    const double bytes = WeighedBytes(*state.version) + WeighedBytes(memtable);
    const double share = DeadShareUnder(memtable, *state.version);
    if (share >= kDeadShareAtRest / 2 && share * bytes >= kLeastDeadMemtableBytes) return true;
  }
  if (!memtable.needs_sweeping()) return false;

  const uint64_t table_keys = state.version->totals().keys;
  if (table_keys > 0 && memtable.deletion_count() * kKeysPerDeletion >= table_keys) return true;
  if (lost - loss_before_ >= TimeToRewrite(memtable.key_count())) return true;
  if (is_last_chance && memtable.StaleAt() <= time) return true;

  const size_t tombstones = memtable.range_tombstones().count();
  if (tombstones > 0 && family.has_compaction_error()) return true;
  const bool has_more = std::exchange(tombstones_weighed_, tombstones) != tombstones;
  return tombstones > 0 && (has_more || has_other_tables) &&
         CoversMuch(state.RangeTombstonesWith(state.memtables), *state.version);
}

}  // namespace siftdb::internal
