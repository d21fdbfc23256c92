#include "db/stats.h"

#include <algorithm>
#include <cmath>

#include "db/compaction/picker.h"

namespace siftdb::internal {
namespace {

void AddTable(const LiveTable& table, LevelStats& level, Stats& stats) {
  const std::shared_ptr<const TableFilters> filters = table.filters();
  const double rate = filters != nullptr ? table.properties().filter_rate : 1;
  level.keys += table.key_count();
  // A running mean over the keys.
  level.expected_false_positive_rate += (rate - level.expected_false_positive_rate) *
                                        static_cast<double>(table.key_count()) /
                                        static_cast<double>(level.keys);
  ++level.tables;
  ++stats.tables;
  level.table_bytes += table.size_bytes();
  stats.table_bytes += table.size_bytes();
  stats.index_bytes += table.table().index().memory_bytes();
  if (filters != nullptr) {
    level.filter_bytes += filters->key_filter_bytes();
    stats.filter_bytes += filters->memory_bytes();
  } else {
    stats.unloaded_filter_bytes += table.table().filters_bytes();
  }
}

void AddShape(const Tree& tree, Stats& stats) {
  const std::shared_ptr<const View> view = tree.view();
  if (view == nullptr) return;
  const Version& version = *view->version;
  for (const auto& memtable : view->memtables) {
    stats.memtable_bytes += memtable->memory_bytes();
    stats.range_deletions += memtable->range_deletions().count();
  }
  for (int level = 0; level < kLevelCount; ++level) {
    for (const TableRef& table : version.levels()[level])
      AddTable(*table, stats.levels[level], stats);
  }
  stats.range_deletions += version.range_deletions().count();
  stats.index_bytes += version.range_deletions().memory_bytes();
  stats.sorted_runs = std::max<uint64_t>(stats.sorted_runs, version.runs().size());
  stats.compaction_debt_bytes += CompactionDebtBytes(version, TreeSizes(tree.write_buffer_bytes()));
}

void AddShared(Engine& engine, Stats& stats) {
  MemoryLedger& ledger = engine.site().store.ledger();
  stats.log_bytes_written = engine.log_counters().Total(LogEvent::kByte);
  stats.log_syncs = engine.log_counters().Total(LogEvent::kSync);
  stats.cache_bytes = ledger.cache().used_bytes();
  stats.memory_budget_bytes = ledger.limit_bytes().value_or(0);
  stats.over_budget_bytes = ledger.excess_bytes();
  stats.write_error = engine.gate().status();
  stats.filter_probe = Name(FastestProbeKind());
}

void AddShare(double share, uint64_t bytes, uint64_t keys, RangeSize& size) {
  size.bytes += std::llround(share * static_cast<double>(bytes));
  size.keys += std::llround(share * static_cast<double>(keys));
}

}  // namespace

Stats DatabaseStats(Engine& engine) {
  Stats stats = engine.forest().Counts();
  for (const std::shared_ptr<Tree>& tree : engine.forest().trees()) AddShape(*tree, stats);
  AddShared(engine, stats);
  return stats;
}

Stats FamilyStats(Engine& engine, Tree& tree) {
  Stats stats;
  AddCounts(tree, stats);
  AddShape(tree, stats);
  AddShared(engine, stats);
  return stats;
}

RangeSize EstimateSize(const View& view, const KeySpan& keys) {
  RangeSize size;
  if (keys.end.has_value() && *keys.end <= keys.begin) return size;
  for (const auto& memtable : view.memtables) {
    if (memtable->key_count() == 0) continue;
    const double share = (keys.end.has_value() ? memtable->ShareBefore(*keys.end) : 1) -
                         memtable->ShareBefore(keys.begin);
    AddShare(std::max(share, 0.0), memtable->used_bytes(), memtable->key_count(), size);
  }
  for (const Run run : view.version->runs()) {
    for (const TableRef& table : Within(run, keys))
      AddShare(ShareWithin(*table, keys), table->size_bytes(), table->key_count(), size);
  }
  return size;
}

}  // namespace siftdb::internal
