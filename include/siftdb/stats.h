// What a database has done since it was opened, and its shape now. Plain values, which belong to
// the caller. Counters are read one by one, so while other threads work they need not add up.

#ifndef SIFTDB_STATS_H_
#define SIFTDB_STATS_H_

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "siftdb/export.h"

namespace siftdb {

struct LevelStats {
  uint64_t tables = 0;
  uint64_t table_bytes = 0;
  uint64_t keys = 0;          // summed over the tables, deleted keys included
  uint64_t filter_bytes = 0;  // of the filters of whole keys that are in memory

  // Point reads, as in `Stats`. Each negative saved a block read.
  uint64_t filter_checks = 0;
  uint64_t filter_negatives = 0;
  uint64_t filter_false_positives = 0;

  // The share of absent keys that the level's present filters should let through.
  double expected_false_positive_rate = 0;

  // The share that its filters did let through; 0 before any was asked.
  double measured_false_positive_rate() const {
    const uint64_t absent = filter_negatives + filter_false_positives;
    return absent == 0 ? 0
                       : static_cast<double>(filter_false_positives) / static_cast<double>(absent);
  }
  uint64_t block_reads_saved() const { return filter_negatives; }
};

struct Stats {
  // Point reads.
  uint64_t filter_checks = 0;           // table filters asked
  uint64_t filter_negatives = 0;        // the filter said no
  uint64_t filter_false_positives = 0;  // the filter said maybe, and the table lacked the key

  // Prefix scans.
  uint64_t prefix_filter_checks = 0;
  uint64_t prefix_filter_negatives = 0;  // the table was skipped

  // Data blocks that point reads and iterators needed. Compactions are not counted.
  uint64_t data_block_reads = 0;  // from the cache or a file: the sum of the next two
  uint64_t cache_hits = 0;
  uint64_t cache_misses = 0;

  // Deleted and expired keys that iterators had to step over.
  uint64_t dead_keys_skipped = 0;

  // Writes and the background work they caused.
  uint64_t log_bytes_written = 0;
  uint64_t log_syncs = 0;
  uint64_t flushes = 0;
  uint64_t flush_bytes_written = 0;
  uint64_t compactions = 0;
  uint64_t compaction_bytes_written = 0;
  std::chrono::nanoseconds stall_time{0};  // how long writes were held back

  // The family now. Several families add up, level by level.
  std::vector<LevelStats> levels;  // level 0, the newest, first
  uint64_t tables = 0;
  uint64_t table_bytes = 0;
  uint64_t sorted_runs = 0;            // the most tables that one lookup may have to ask
  uint64_t compaction_debt_bytes = 0;  // table bytes that are due to move down a level
  uint64_t range_deletions = 0;        // that may still hide something

  // Memory now.
  uint64_t memtable_bytes = 0;
  uint64_t cache_bytes = 0;   // of all databases that share the memory budget
  uint64_t filter_bytes = 0;  // prefix filters included
  uint64_t index_bytes = 0;

  // With a `MemoryBudget`: its limit, the filters that are left on disk for lack of room, and how
  // far the indexes of all its databases, which cannot be, exceed their share.
  uint64_t memory_budget_bytes = 0;
  uint64_t unloaded_filter_bytes = 0;
  uint64_t over_budget_bytes = 0;

  // Why writes are being refused, if they are: to all families, or to one that has a damaged table
  // or no room to compact. See `DB::Resume`.
  absl::Status write_error;

  // The filter probe chosen for this processor: "avx2" or "portable".
  std::string_view filter_probe;

  // `stall_time` by its cause: level 0 had too many runs, or a flush or an ingest was under way.
  std::chrono::nanoseconds compaction_stall_time{0};
  std::chrono::nanoseconds flush_stall_time{0};

  // Large values. What flushes and compactions put in value files counts as written by those.
  uint64_t large_value_reads = 0;
  uint64_t value_bytes_written = 0;  // by writes, in place of the log
  uint64_t value_files = 0;          // that tables refer to, as for the next two
  uint64_t value_file_bytes = 0;
  uint64_t dead_value_bytes = 0;  // known to be, and not yet given back
};

// In Prometheus's text format, with names that start with `siftdb_`. Unless it is empty, every
// sample has `database` as a label.
SIFTDB_EXPORT std::string ToPrometheus(const Stats& stats, std::string_view database = "");

struct NamedStats {
  std::string database;
  Stats stats;
};

// One page for several databases, whose names must differ. Pages cannot be joined as text, since
// the format allows each metric one heading.
SIFTDB_EXPORT std::string ToPrometheus(const std::vector<NamedStats>& databases);

}  // namespace siftdb

#endif  // SIFTDB_STATS_H_
