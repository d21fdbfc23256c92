#include "db/compaction/policy.h"

#include <array>
#include <chrono>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "db/compaction/level_picker.h"
#include "db/compaction/tier_picker.h"
#include "db/format/settings.h"
#include "db/version/run.h"
#include "memtable/memtable.h"

namespace siftdb::internal {
namespace {

// A search for garbage may look at this many tables and range tombstones for each pick since the
// last.
constexpr size_t kSearchedPerPick = 64;

// While a family is written to, its levels mostly bound the dead share by themselves.
constexpr double kDeadShareWhileBusy = 0.5;

// How often the expired bytes of an unchanged family are counted.
constexpr std::chrono::minutes kExpiryInterval{1};

// Less than this is not worth a table of its own.
constexpr size_t kLeastFlushBytes = size_t{256} << 10;
// A memtable of this size, and of an eighth of its buffer, gives back its memory and its log once
// writes have paused for a few periods. While readers are finding keys it stays longer, as it
// serves them faster than a table would.
constexpr size_t kLeastIdleFlushBytes = size_t{8} << 20;
constexpr int kIdlePeriodsBeforeFlush = 2;
constexpr int kPeriodsOfReadsBeforeFlush = 30;

// A step for one thread needs less space, and is in the way of fewer other compactions.
std::optional<CompactionPlan> NextStep(const Sweep& sweep, const Version& version,
                                       TargetSizes sizes, PlanAcceptor accept) {
  CompactionPlan plan = PlanSweepStep(version, sweep, sizes);
  if (accept(plan)) return plan;
  if (plan.splits.empty()) return std::nullopt;
  sizes.sweep_step_tables = 1;
  return NextStep(sweep, version, sizes, accept);
}

CompactionPlan PlanRewrite(const RunSlice& table, const Garbage& garbage) {
  CompactionPlan plan = CompactionPlan::InPlace(table, CompactionAction::kMerge);
  plan.output_bytes = std::llround(static_cast<double>(plan.output_bytes) * garbage.live_share);
  return plan;
}

}  // namespace

std::optional<CompactionPlan> CompactionPolicy::Pick(const ColumnFamily& family,
                                                     const Version& version, ReadPoint horizon,
                                                     Acceptor accept, size_t threads) {
  TargetSizes sizes(family.write_buffer_bytes());
  sizes.sweep_step_tables = threads;
  collects_as_at_rest_ |= scrutiny_ == Scrutiny::kAtRest;
  LookForGarbage(version, horizon);
  if (auto plan = PlanDrops(version); plan.has_value() && accept(*plan)) return plan;
  if (auto plan = PickForShape(version, sizes, accept)) return plan;
  if (auto plan = is_short_of_room_ ? PlanSmallestRewrite(version) : std::nullopt;
      plan.has_value() && accept(*plan))
    return plan;
  if (auto plan = PickGarbage(version, Garbage::Remedy::kRewrite, sizes, accept)) return plan;
  if (auto plan = PickValueFiles(version.value_files(), sizes, accept)) return plan;
  return PickForReads(family, version, sizes, accept);
}

std::optional<CompactionPlan> CompactionPolicy::PickForShape(const Version& version,
                                                             const TargetSizes& sizes,
                                                             Acceptor accept) {
  NoteSweeps(version);
  const std::optional<Sweep> due = DueSweep(version, busy_epoch(), sizes, base_rewrite_);
  std::array<double, kLastLevel> scores = LevelScores(version, sizes);
  if (due.has_value() || !sweeps_.empty())
    scores[0] = std::max(1.0, static_cast<double>(version.level0().size()) / kLevel0CompactionRuns);
  for (;;) {
    const auto level = static_cast<int>(std::ranges::max_element(scores) - scores.begin());
    if (std::exchange(scores[level], 0) < 1) return std::nullopt;
    if (level > 0) {
      for (const RunSlice& table : PushDownCandidates(version, level, turn_++, sizes)) {
        if (CompactionPlan plan = PlanPushDown(version, table, sizes); accept(plan)) return plan;
      }
      continue;
    }
    // The newest first, which is the shortest way to fewer runs.
    if (auto plan = due.has_value() ? Begin(*due, version, sizes, accept) : std::nullopt)
      return plan;
    if (auto plan = ContinueSweeps(version, sizes, accept)) return plan;
  }
}

std::optional<CompactionPlan> CompactionPolicy::ContinueSweeps(const Version& version,
                                                               const TargetSizes& sizes,
                                                               Acceptor accept) const {
  // NOLINTNEXTLINE(modernize-loop-convert): Clang 14 cannot compile views
  for (auto sweep = sweeps_.rbegin(); sweep != sweeps_.rend(); ++sweep) {
    if (auto plan = NextStep(*sweep, version, sizes, accept)) return plan;
  }
  return std::nullopt;
}

std::optional<CompactionPlan> CompactionPolicy::PickForReads(const ColumnFamily& family,
                                                             const Version& version,
                                                             const TargetSizes& sizes,
                                                             Acceptor accept) {
  const ReadLoss loss = ReadLoss::Of(family);
  if (version.level0().empty() || is_sweeping_down()) {
    loss_settled_ = loss_at_last_sweep_ = loss;
    return std::nullopt;
  }
  // A lookup loses so little to a run that a merge pays only if no new runs keep coming.
  const Epoch newest = version.level0().front()->id().epoch;
  if (std::exchange(newest_epoch_, newest) < newest) {
    if (!is_at_rest_) loss_at_last_sweep_.lookups = loss.lookups;
    loss_settled_ = loss_at_last_sweep_;
  }

  const std::optional<Sweep> sweep = SweepPaidFor(loss - loss_settled_, version, is_at_rest_);
  if (!sweep.has_value() || !sweeps_.empty()) return std::nullopt;
  // The run that is being flushed should go along.
  if (const ReadStateGuard state(family);
      is_at_rest_ && state.get() != nullptr && !state.get()->immutable().empty())
    return std::nullopt;
  std::optional<CompactionPlan> plan = Begin(*sweep, version, sizes, accept);
  if (!plan.has_value()) return plan;
  // Making level 0 one run is a stopgap. Until a new run comes, the same loss also counts towards
  // taking it down.
  loss_at_last_sweep_ = loss;
  if (!sweep->into.has_value()) loss_settled_ = loss;
  return plan;
}

std::optional<CompactionPlan> CompactionPolicy::PickForSpace(const Version& version,
                                                             ReadPoint horizon,
                                                             const TargetSizes& sizes,
                                                             Acceptor accept) {
  const bool has_values = version.value_files().record_bytes() > 0;
  Scrutinize(has_values ? Scrutiny::kAtRest : Scrutiny::kPeriodic);
  LookForGarbage(version, horizon);
  if (auto plan = PlanDrops(version)) return plan;
  if (auto plan = is_short_of_room_ ? std::nullopt : PlanSmallestRewrite(version)) return plan;
  if (!has_values) return std::nullopt;
  NoteSweeps(version);
  if (auto plan = ContinueSweeps(version, sizes, accept)) return plan;
  // Whatever the samples say: a table's few can miss a tenth of its keys.
  if (sweeps_.empty() && !version.level0().empty() && version.runs().size() > 1) {
    if (auto plan = Begin({version.level0().front()->id().epoch}, version, sizes, accept))
      return plan;
  }
  if (auto plan = PickGarbage(version, Garbage::Remedy::kPushDown, sizes, accept)) return plan;
  return PickCollectionForSpace(version.value_files());
}

// Leaves at the front of `garbage_` a table that is in the version, if any.
void CompactionPolicy::LookForGarbage(const Version& version, ReadPoint horizon) {
  while (!garbage_.empty() && !garbage_.front().table.FindIn(version)) garbage_.pop_front();
  // Each run's tables meet the tombstones anew.
  const size_t tombstones = version.range_tombstones().count() * version.runs().size();
  const bool is_affordable =
      ++picks_since_search_ * kSearchedPerPick >= version.totals().tables + tombstones;
  if (!is_affordable && (scrutiny_ == Scrutiny::kAfterChange || !garbage_.empty())) return;

  const WallTime stale_at = version.totals().stale_at;
  const Search search{
      version.runs().empty() ? nullptr : version.runs().front(), version.totals().bytes,
      horizon.sequence, scrutiny_,
      stale_at == kNever ? kNever : std::min<WallTime>(stale_at, horizon.time + kExpiryInterval)};
  const bool is_known = fruitless_.has_value() && fruitless_->bytes == search.bytes &&
                        fruitless_->newest_run.lock() == search.newest_run.lock() &&
                        fruitless_->horizon == search.horizon &&
                        fruitless_->scrutiny >= scrutiny_ &&
                        std::min(fruitless_->good_until, stale_at) > horizon.time;
  if (!is_known) {
    const double dead_share = scrutiny_ == Scrutiny::kAtRest     ? kDeadShareAtRest
                              : scrutiny_ == Scrutiny::kPeriodic ? kDeadShareWhileBusy
                                                                 : 1;
    const std::vector<Garbage> found =
        FindGarbage(version, horizon, dead_share, turn_++, is_short_of_room_);
    garbage_.assign(found.begin(), found.end());
    picks_since_search_ = 0;
    fruitless_ = found.empty() ? std::optional(search) : std::nullopt;
  }
  // One remedy may bring on the next, so the scrutiny lasts until nothing is left.
  if (!garbage_.empty()) return;
  scrutiny_ = Scrutiny::kAfterChange;
  is_short_of_room_ = false;
}

std::optional<CompactionPlan> CompactionPolicy::PlanDrops(const Version& version) {
  CompactionPlan plan{.inputs = {}, .output = {}, .action = CompactionAction::kDrop};
  for (const Garbage& garbage : garbage_) {
    if (garbage.remedy != Garbage::Remedy::kDrop) break;
    if (const auto table = garbage.table.FindIn(version)) plan.inputs.push_back(*table);
  }
  return plan.inputs.empty() ? std::nullopt : std::optional(std::move(plan));
}

// It is the likeliest to fit, and makes room for the next.
std::optional<CompactionPlan> CompactionPolicy::PlanSmallestRewrite(const Version& version) const {
  std::optional<CompactionPlan> smallest;
  for (const Garbage& garbage : garbage_) {
    const std::optional<RunSlice> table = garbage.table.FindIn(version);
    if (!table.has_value() || garbage.remedy != Garbage::Remedy::kRewrite) continue;
    CompactionPlan plan = PlanRewrite(*table, garbage);
    if (!smallest.has_value() || plan.output_bytes < smallest->output_bytes)
      smallest = std::move(plan);
  }
  return smallest;
}

std::optional<CompactionPlan> CompactionPolicy::PickGarbage(const Version& version,
                                                            Garbage::Remedy first_remedy,
                                                            const TargetSizes& sizes,
                                                            Acceptor accept) {
  constexpr size_t kMaxTries = 16;
  std::map<Garbage::Remedy, size_t> tries;
  for (const Garbage& garbage : garbage_) {
    if (garbage.remedy < first_remedy || tries[garbage.remedy] == kMaxTries) continue;
    const std::optional<RunSlice> table = garbage.table.FindIn(version);
    if (!table.has_value()) continue;
    ++tries[garbage.remedy];
    if (garbage.remedy == Garbage::Remedy::kRewrite) {
      if (CompactionPlan plan = PlanRewrite(*table, garbage); accept(plan)) return plan;
    } else if (garbage.remedy == Garbage::Remedy::kJoin) {
      if (CompactionPlan plan = PlanJoin(version, *table, sizes); accept(plan)) return plan;
    } else if (table->id.level == 0) {
      if (!sweeps_.empty()) continue;
      if (auto plan = Begin({version.level0().front()->id().epoch}, version, sizes, accept))
        return plan;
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

void CompactionPolicy::NoteSweeps(const Version& version) {
  std::erase_if(sweeps_, [&](const Sweep& sweep) { return BytesInSweep(version, sweep) == 0; });
  if (!is_sweeping_down()) base_rewrite_.NoteEnded(version);
  if (const std::optional<Sweep> unfinished = UnfinishedSweep(version, busy_epoch()))
    sweeps_.push_back(*unfinished);
}

std::optional<Epoch> CompactionPolicy::busy_epoch() const {
  return sweeps_.empty() ? std::nullopt : std::optional(sweeps_.back().newest);
}

std::optional<CompactionPlan> CompactionPolicy::Begin(const Sweep& sweep, const Version& version,
                                                      const TargetSizes& sizes, Acceptor accept) {
  std::optional<CompactionPlan> plan = NextStep(sweep, version, sizes, accept);
  if (!plan.has_value()) return plan;
  sweeps_.push_back(sweep);
  if (!sweep.into.has_value()) base_rewrite_.NoteBegun(version, sizes);
  return plan;
}

uint64_t RoomToDeferGarbage(const ReadState& state) {
  const Version& version = *state.version;
  const ValueFileSet& files = version.value_files();
  if (version.runs().size() < 2 && files.dead_bytes() == 0) return 0;
  // Under writes, all of level 0 and an eighth of the large values may replace others unnoticed.
  const uint64_t most_dead_bytes =
      version.TotalsOfLevel(0).bytes + files.dead_bytes() + files.live_bytes() / 8;
  // And a few write buffers' worth may come before the merge has ended.
  return most_dead_bytes + 4 * std::min<uint64_t>(version.totals().bytes + files.live_bytes(),
                                                  state.options().write_buffer_size);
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
  if (!is_at_rest_) idle_periods_ = 0;
  if (memtable.empty()) return false;
  const ReadCounters::Totals events = family.counts().events.Sum();
  const uint64_t blocks = events.of(ReadEvent::kCacheHit) + events.of(ReadEvent::kCacheMiss);
  const bool is_read = std::exchange(blocks_read_, blocks) != blocks;
  if (is_at_rest_ && !someone_waits &&
      memtable.used_bytes() >= std::max(kLeastIdleFlushBytes, family.write_buffer_bytes() / 8) &&
      ++idle_periods_ >= (is_read ? kPeriodsOfReadsBeforeFlush : kIdlePeriodsBeforeFlush))
    return true;
  const ReadLoss loss = ReadLoss::Of(family);
  if (std::exchange(first_sequence_, memtable.first_sequence()) != memtable.first_sequence()) {
    loss_before_ = loss;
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
    if (share >= kDeadShareAtRest / 2 && share * bytes >= kLeastFlushBytes) return true;
  }
  // Where reads have paid for a sweep, the memtable is one more run for it to take.
  const ReadLoss lost = loss - loss_before_;
  if (is_at_rest_ && memtable.used_bytes() >= kLeastFlushBytes &&
      SweepPaidFor(lost, *state.version, is_at_rest_).has_value())
    return true;
  if (!memtable.needs_sweeping()) return false;

  const uint64_t table_keys = state.version->totals().keys;
  if (table_keys > 0 && memtable.deletion_count() * kKeysPerDeletion >= table_keys) return true;
  if (lost.dead_entries >= TimeToRewrite(memtable.key_count(), memtable.used_bytes())) return true;
  if (is_last_chance && memtable.StaleAt() <= time) return true;

  const size_t tombstones = memtable.range_tombstones().count();
  if (tombstones > 0 && family.has_compaction_error()) return true;
  const bool has_more = std::exchange(tombstones_weighed_, tombstones) != tombstones;
  return tombstones > 0 && (has_more || has_other_tables) &&
         CoversMuch(state.RangeTombstonesWith(state.memtables), *state.version);
}

}  // namespace siftdb::internal
