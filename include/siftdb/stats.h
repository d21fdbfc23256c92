// What a database has done since it was opened, and its shape now. A plain value.

#ifndef SIFTDB_STATS_H_
#define SIFTDB_STATS_H_

#include <chrono>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace siftdb {

struct LevelStats {
  uint64_t tables = 0;
  uint64_t table_bytes = 0;
  uint64_t keys = 0;  // summed over the tables, deleted keys included
  uint64_t filter_bytes = 0;
};

struct Stats {
  // Point reads.
  uint64_t filter_checks = 0;           // table filters asked
  uint64_t filter_negatives = 0;        // the filter said no
  uint64_t filter_false_positives = 0;  // the filter said maybe, and the table lacked the key

  // Data blocks that point reads and iterators needed. Compactions are not counted.
  uint64_t data_block_reads = 0;  // from the cache or a file: the sum of the next two
  uint64_t cache_hits = 0;
  uint64_t cache_misses = 0;

  // Writes and the background work they caused.
  uint64_t log_bytes_written = 0;
  uint64_t log_syncs = 0;
  uint64_t flushes = 0;
  uint64_t flush_bytes_written = 0;
  uint64_t compactions = 0;
  uint64_t compaction_bytes_written = 0;
  std::chrono::nanoseconds stall_time{0};  // how long writes were held back

  // The tree now.
  std::vector<LevelStats> levels;  // level 0, the newest, first
  uint64_t tables = 0;
  uint64_t table_bytes = 0;
  uint64_t sorted_runs = 0;            // the most tables that one lookup may have to ask
  uint64_t compaction_debt_bytes = 0;  // table bytes that are due to move down a level

  // Memory now.
  uint64_t memtable_bytes = 0;
  uint64_t cache_bytes = 0;
  uint64_t filter_bytes = 0;
  uint64_t index_bytes = 0;

  // Why writes are being refused, if they are. See `DB::Resume`.
  absl::Status write_error;

  // The filter probe chosen for this processor: "avx2" or "portable".
  std::string_view filter_probe;
};

}  // namespace siftdb

#endif  // SIFTDB_STATS_H_
