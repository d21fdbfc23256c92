#include "db/engine.h"

namespace siftdb::internal {
namespace {

void AddCounts(const ReadCounters& reads, const WorkCounters& work, Stats& stats) {
  stats.filter_negatives = reads.Total(ReadEvent::kFilterNegative);
  stats.filter_false_positives = reads.Total(ReadEvent::kFilterFalsePositive);
  stats.filter_checks = stats.filter_negatives + stats.filter_false_positives +
                        reads.Total(ReadEvent::kFilterTruePositive);
  stats.cache_hits = reads.Total(ReadEvent::kCacheHit);
  stats.cache_misses = reads.Total(ReadEvent::kCacheMiss);
  stats.data_block_reads = stats.cache_hits + stats.cache_misses;

  stats.log_bytes_written = work.Total(WorkEvent::kLogByte);
  stats.log_syncs = work.Total(WorkEvent::kLogSync);
  stats.flushes = work.Total(WorkEvent::kFlush);
  stats.flush_bytes_written = work.Total(WorkEvent::kFlushByte);
  stats.compactions = work.Total(WorkEvent::kCompaction);
  stats.compaction_bytes_written = work.Total(WorkEvent::kCompactionByte);
  stats.stall_time = std::chrono::nanoseconds(work.Total(WorkEvent::kStallNanosecond));
}

void AddShape(const View& view, const TreeSizes& sizes, Stats& stats) {
  for (const auto& memtable : view.memtables) stats.memtable_bytes += memtable->memory_bytes();
  for (const std::vector<TableRef>& tables : view.version->levels()) {
    const LevelStats level = {tables.size(), TotalBytes(tables), TotalKeys(tables),
                              TotalFilterBytes(tables)};
    stats.levels.push_back(level);
    stats.tables += level.tables;
    stats.table_bytes += level.table_bytes;
    stats.filter_bytes += level.filter_bytes;
    for (const TableRef& table : tables) stats.index_bytes += table->table().index().memory_bytes();
  }
  stats.sorted_runs = view.version->runs().size();
  stats.compaction_debt_bytes = CompactionDebtBytes(*view.version, sizes);
}

}  // namespace

Stats CollectStats(const Engine& engine) {
  Stats stats;
  AddCounts(engine.store().counters(), engine.work_counters(), stats);
  if (const auto view = engine.tree().view()) AddShape(*view, engine.sizes(), stats);
  stats.cache_bytes = engine.store().cache().used_bytes();
  stats.write_error = engine.gate().status();
  stats.filter_probe = Name(FastestProbeKind());
  return stats;
}

}  // namespace siftdb::internal
