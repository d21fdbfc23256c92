#include "db/compaction/manual_picker.h"

#include <algorithm>
#include <string_view>

#include "db/compaction/garbage_picker.h"
#include "db/compaction/level_picker.h"
#include "db/compaction/value_picker.h"
#include "db/format/settings.h"
#include "db/read/run_iterator.h"
#include "db/version/run.h"
#include "siftdb/options.h"
#include "table/format/properties.h"
#include "table/format/table_filters.h"

namespace siftdb::internal {
namespace {

bool HasSettingsOf(const TableProperties& table, const FamilyOptions& options, int level) {
  const FilterSpec filter = FilterSpecFor(options.filter, level);
  const bool wants_prefixes = filter.bits_per_key > 0 &&
                              (options.filter.prefix_length > 0 || options.filter.prefix_delimiter);
  // A table none of whose keys has a prefix has no filter of them, so the converse proves nothing.
  return table.codec == CodecFor(options, level) && (wants_prefixes || !table.prefix_filter) &&
         (StandsFor(table.filter_design, filter.design) || filter.bits_per_key <= 0) &&
         (table.filter_bits_per_key > 0) == (filter.bits_per_key > 0) &&
         table.filter_bits_per_key >= filter.bits_per_key / 2;
}

// No step that touches such a table would be short.
bool IsOversized(const LiveTable& table, const TargetSizes& sizes) {
  const BlockIndex& index = table.table().index();
  return index.handle(index.block_count() - 1).offset / 4 > sizes.table_bytes;
}

bool HasKeysWithin(Run run, const KeyRange& range) {
  const Run near = Overlapping(run, range);
  if (near.empty()) return false;
  RunIterator rows(near, {}, {});
  rows.Seek(range.smallest);
  return rows.valid() ? rows.key() <= range.largest : !rows.status().ok();
}

}  // namespace

RangeCompaction::RangeCompaction(const KeySpan& keys, const ReadState& state, FileNumber first_new)
    : keys_(keys),
      through_(state.flushed_sequence),
      newest_epoch_(state.version->level0().empty() ? Epoch{}
                                                    : state.version->level0().front()->id().epoch),
      first_new_(first_new),
      clean_until_(keys.begin) {}

// A table that has lost its front is finished, also beyond the range.
const LiveTable* const* RangeCompaction::FirstWanted(const SortedRun& run) const {
  if (run.id().epoch > newest_epoch_) return nullptr;
  const Run tables = run.totals().trimmed_tables > 0 ? run.tables() : Within(run.tables(), keys_);
  const auto found = std::ranges::find_if(tables, [&](const LiveTable* const& table) {
    return table->properties().smallest_sequence <= through_ &&
           (table->is_trimmed() || !Within({&table, 1}, keys_).empty());
  });
  return found != tables.end() ? &*found : nullptr;
}

std::optional<CompactionPlan> RangeCompaction::Next(const ReadState& state, ReadPoint horizon,
                                                    const TargetSizes& sizes) {
  if (keys_.end.has_value() && *keys_.end <= keys_.begin) return std::nullopt;
  std::optional<CompactionPlan> plan = NextDown(*state.version, horizon, sizes);
  if (!plan.has_value()) plan = NextInLastLevel(state, horizon, sizes);
  if (!plan.has_value()) {
    // Value files have no key ranges, so for some keys alone it takes only those that are worth it.
    plan = PickAnyCollection(state.version->value_files(), is_whole() ? 0 : kDeadValueShareAtRest,
                             first_new_);
  }
  if (!plan.has_value()) return std::nullopt;
  plan->takes_all_runs = is_whole();
  plan->is_manual = true;
  return plan;
}

std::optional<CompactionPlan> RangeCompaction::NextDown(const Version& version, ReadPoint horizon,
                                                        const TargetSizes& sizes) const {
  std::optional<RunId> newest;
  std::optional<RunSlice> leftmost;
  std::string_view largest;
  for (const auto& run : version.runs()) {
    const LiveTable* const* const table =
        run->id().level < kLastLevel ? FirstWanted(*run) : nullptr;
    if (table == nullptr) continue;
    newest = newest.value_or(run->id());
    if (!leftmost || (*table)->range().smallest < RangeOf(leftmost->tables).smallest)
      leftmost = {run->id(), {table, 1}};
    const Run rest = Within(run->tables(), keys_);
    largest =
        std::max({largest, (*table)->range().largest, rest.empty() ? "" : RangeOf(rest).largest});
  }
  if (!leftmost.has_value()) return std::nullopt;
  const LiveTable& table = *leftmost->tables.front();
  if (table.file_bytes() >= sizes.table_bytes / 4 && !IsOversized(table, sizes) &&
      !HasAnyGarbage(table, version, horizon) &&
      CanMove(version, table, leftmost->id, *newest, kLastLevel, sizes))
    return CompactionPlan{{*leftmost}, {{kLastLevel}}, CompactionAction::kMove};
  return PlanMergeStep(version, *newest, table.range().smallest, KeyAfter(largest), {kLastLevel},
                       sizes);
}

std::optional<CompactionPlan> RangeCompaction::NextInLastLevel(const ReadState& state,
                                                               ReadPoint horizon,
                                                               const TargetSizes& sizes) {
  const Version& version = *state.version;
  const double budget = FilterSpecFor(state.options().filter, kLastLevel).bits_per_key;
  for (const LiveTable* const& table :
       Within(version.TablesOf({kLastLevel}), {clean_until_, keys_.end})) {
    clean_until_ = table->range().smallest;
    const RunSlice alone{{kLastLevel}, {&table, 1}};
    const TableProperties& properties = table->properties();
    if (table->is_trimmed() ||
        (table->number() < first_new_ &&
         (HasAnyGarbage(*table, version, horizon) || IsOversized(*table, sizes) ||
          properties.HasValuesOf(state.options().large_value_size) ||
          properties.codec != CodecFor(state.options(), kLastLevel))))
      return CompactionPlan::InPlace(alone, CompactionAction::kMerge);
    // A run that stands alone gets the whole filter budget, and no more.
    const bool has_wrong_bits =
        is_whole() && std::abs(properties.filter_bits_per_key - budget) > budget / 50;
    if (table->number() < first_new_ &&
        (has_wrong_bits || !HasSettingsOf(properties, state.options(), kLastLevel)))
      return CompactionPlan::InPlace(alone, CompactionAction::kRefilter);
  }
  return std::nullopt;
}

std::optional<CompactionPlan> FilterRebuild::Next(const Version& version) {
  while (!left_.empty() && !left_.front().FindIn(version)) left_.pop_front();
  // Again at the end, as a table may have moved.
  if (left_.empty()) {
    for (const auto& run : version.runs()) {
      for (const LiveTable* table : run->tables()) {
        if (table->number() < first_new_) left_.emplace_back(run->id(), *table);
      }
    }
  }
  if (left_.empty()) return std::nullopt;
  return CompactionPlan::InPlace(*left_.front().FindIn(version), CompactionAction::kRefilter);
}

IngestPlacement::IngestPlacement(std::span<const TableRef> tables, const ReadState& state,
                                 const TargetSizes& sizes) {
  const SortedRuns& runs = state.version->runs();
  for (const TableRef& table : tables) {
    // The others go down the usual way, which merges them or gives them the family's settings.
    if (table->file_bytes() < sizes.small_bytes() ||
        !HasSettingsOf(table->properties(), state.options(), kLastLevel))
      continue;
    const auto own = std::ranges::find_if(runs, [&](const auto& run) {
      return TableTicket(run->id(), *table).FindIn(*state.version).has_value();
    });
    if (own == runs.end() || (*own)->id().level > 0) continue;
    const auto blocker = std::find_if(own + 1, runs.end(), [&](const auto& run) {
      return HasKeysWithin(run->tables(), table->range());
    });
    tables_.emplace_back(TableTicket((*own)->id(), *table),
                         blocker != runs.end() ? (*blocker)->id().level : kLevelCount);
  }
}

std::optional<CompactionPlan> IngestPlacement::Next(const Version& version) const {
  CompactionPlan plan{.inputs = {}, .output = {}, .action = CompactionAction::kPlace};
  for (const auto& [ticket, blocked_at] : tables_) {
    const std::optional<RunSlice> table = ticket.FindIn(version);
    if (!table.has_value()) continue;
    int level = blocked_at - 1;
    while (level > 0 && !Overlapping(version.TablesOf({level}), RangeOf(table->tables)).empty())
      --level;
    if (level <= 0) continue;
    // Tables of different runs may overlap each other, so they go in turn.
    if (!plan.inputs.empty() &&
        (level != plan.output.id.level || table->id != plan.inputs.front().id))
      continue;
    plan.output.id = {level};
    plan.inputs.push_back(*table);
  }
  return plan.inputs.empty() ? std::nullopt : std::optional(std::move(plan));
}

}  // namespace siftdb::internal
