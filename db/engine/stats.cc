#include "db/engine/stats.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>

#include "db/compaction/policy.h"
#include "db/files/live_table.h"
#include "db/state/counters.h"
#include "db/version/column_family_set.h"
#include "db/version/run.h"
#include "db/version/version.h"
#include "db/write/write_controller.h"
#include "table/format/table_filters.h"
#include "util/cache/memory_ledger.h"
#include "util/filter/bloom.h"

namespace siftdb::internal {
namespace {

// Each run of a level is asked about as often, whatever its size.
using RunsPerLevel = std::array<double, kLevelCount>;

// `runs` is how many of the level's have been added, and `share` how much of its own this table is.
void AddTable(const LiveTable& table, double share, double& runs, LevelStats& level, Stats& stats) {
  const std::shared_ptr<const TableFilters> filters = table.handle()->filters();
  const double rate = filters != nullptr ? table.properties().filter_rate : 1;
  level.keys += table.key_count();
  runs += share;
  level.expected_false_positive_rate += (rate - level.expected_false_positive_rate) * share / runs;
  ++level.tables;
  ++stats.tables;
  level.table_bytes += table.file_bytes();
  stats.table_bytes += table.file_bytes();
  stats.index_bytes += table.handle()->index_bytes();
  if (filters != nullptr) {
    level.filter_bytes += filters->key_filter_bytes();
    stats.filter_bytes += filters->memory_bytes();
  } else {
    stats.unloaded_filter_bytes += table.table().filters_bytes();
  }
}

void AddShape(const ColumnFamily& family, RunsPerLevel& runs, Stats& stats) {
  const std::shared_ptr<const ReadState> state = family.state();
  if (family.is_unreadable()) stats.write_error.Update(family.ClosedStatus());
  if (state == nullptr) return;
  const Version& version = *state->version;
  for (const auto& memtable : state->memtables) {
    stats.memtable_bytes += memtable->memory_bytes();
    stats.range_deletions += memtable->range_tombstones().count();
  }
  for (const auto& run : version.runs()) {
    const int level = run->id().level;
    for (const LiveTable* table : run->tables()) {
      const double share = static_cast<double>(table->key_count() + 1) /
                           static_cast<double>(run->totals().keys + run->totals().tables);
      AddTable(*table, share, runs[level], stats.levels[level], stats);
    }
  }
  for (const ValueFileSet::Member& member : version.value_files().members()) {
    ++stats.value_files;
    stats.value_file_bytes += member.file->layout().size_bytes;
    stats.dead_value_bytes += member.dead_bytes();
    stats.index_bytes += member.file->layout().extents.size() * sizeof(ValueExtent);
  }
  stats.range_deletions += version.range_tombstones().count();
  stats.index_bytes += version.range_tombstones().memory_bytes();
  stats.sorted_runs = std::max<uint64_t>(stats.sorted_runs, version.runs().size());
  stats.compaction_debt_bytes += CompactionDebtOf(family);
  stats.write_error.Update(WriteController::Refusal(family));
}

void AddShared(Engine& engine, Stats& stats) {
  MemoryLedger& ledger = engine.tables().ledger();
  const WalCounters::Totals logged = engine.wals().counters().Sum();
  stats.log_bytes_written = logged.of(WalCount::kByte);
  stats.log_syncs = logged.of(WalCount::kSync);
  stats.cache_bytes = ledger.cache().used_bytes();
  stats.memory_budget_bytes = ledger.limit_bytes().value_or(0);
  stats.over_budget_bytes = ledger.excess_bytes();
  if (!engine.error().ok()) stats.write_error = engine.error().status();
  stats.filter_probe = Name(FastestProbeKind());
}

void AddShare(double share, uint64_t bytes, uint64_t keys, RangeSize& size) {
  size.bytes += std::llround(share * static_cast<double>(bytes));
  size.keys += std::llround(share * static_cast<double>(keys));
}

}  // namespace

Stats DatabaseStats(Engine& engine) {
  Stats stats = engine.families().Counts();
  RunsPerLevel runs = {};
  for (const std::shared_ptr<ColumnFamily>& family : engine.families().all())
    AddShape(*family, runs, stats);
  stats.memtable_bytes += engine.tables().ledger().spare_pages()->size_bytes();
  AddShared(engine, stats);
  return stats;
}

Stats FamilyStats(Engine& engine, const ColumnFamily& family) {
  Stats stats;
  AddCounts(family, stats);
  RunsPerLevel runs = {};
  AddShape(family, runs, stats);
  AddShared(engine, stats);
  return stats;
}

RangeSize EstimateSize(const ReadState& state, const KeySpan& keys) {
  RangeSize size;
  if (keys.end.has_value() && *keys.end <= keys.begin) return size;
  for (const auto& memtable : state.memtables) {
    if (memtable->key_count() == 0) continue;
    const double share = (keys.end.has_value() ? memtable->ShareBefore(*keys.end) : 1) -
                         memtable->ShareBefore(keys.begin);
    AddShare(std::max(share, 0.0), memtable->used_bytes() + memtable->referenced_bytes(),
             memtable->key_count(), size);
  }
  for (const auto& run : state.version->runs()) {
    for (const LiveTable* table : Within(run->tables(), keys))
      AddShare(table->ShareWithin(keys), table->file_bytes() + table->properties().referenced_bytes,
               table->properties().key_count, size);
  }
  return size;
}

}  // namespace siftdb::internal
