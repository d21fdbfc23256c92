// What a compaction is to do. It points into a version, which must outlive it.

#ifndef SIFTDB_DB_COMPACTION_PLAN_H_
#define SIFTDB_DB_COMPACTION_PLAN_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "db/files/live_table.h"
#include "db/version/run.h"
#include "db/version/version.h"
#include "siftdb/limits.h"

namespace siftdb::internal {

struct TargetSizes {
  // What one write buffer comes to once it is compressed to about half.
  explicit TargetSizes(size_t write_buffer_bytes) : table_bytes(write_buffer_bytes / 2) {}

  uint64_t table_bytes;
  // How many tables a step of a sweep may write, each on a thread of its own.
  size_t sweep_step_tables = 1;

  // Building a filter takes about 21 bytes a key, many times what a tiny key takes in a table.
  uint64_t table_keys() const { return std::max<uint64_t>(table_bytes / 24, 100'000); }

  // A table under this size is not worth keeping apart from its neighbours.
  uint64_t small_bytes() const {
    return std::clamp<uint64_t>(table_bytes / 32, std::min<uint64_t>(table_bytes / 4, 16 << 10),
                                table_bytes);
  }
};

// Neighbours that come to less than this fit in one table, whatever the write buffer.
inline constexpr uint64_t kJoinedScrapBytes = kMinWriteBufferBytes / 2;

enum class CompactionAction {
  kMerge,
  kMove,      // a trivial move: the inputs overlap nothing, and go down as they are
  kPlace,     // the same for ingested tables, whatever their filters and codec
  kDrop,      // range tombstones hide all of them
  kRefilter,  // they stay where they are, with new filters
  kCollect,   // there are none: what is alive in some value files is copied to a new one
};

struct CompactionPlan {
  // Newest first. Unless it is a merge, each is one table.
  std::vector<RunSlice> inputs;
  // Where they go, with the tables there that a merge may have to rewrite.
  RunSlice output;
  CompactionAction action = CompactionAction::kMerge;
  // A merge takes only the keys before this one. A table that goes on past it loses its front.
  std::optional<std::string> end = {};
  // Where a merge divides into subcompactions, which run side by side. They ascend.
  std::vector<std::string> splits = {};
  // About how much it will write.
  uint64_t output_bytes = 0;
  // It is one of the steps that make the whole family one run.
  bool takes_all_runs = false;
  // A user has asked for it, so it leaves nothing for later to save work now.
  bool is_manual = false;
  std::vector<const ValueFile*> value_files = {};  // for `kCollect`

  // What must be free for it to start, as that is an estimate and the logs need some room too.
  uint64_t room_bytes() const { return output_bytes + output_bytes / 4; }

  // The inputs and the output's.
  std::vector<const LiveTable*> tables() const {
    std::vector<const LiveTable*> all;
    for (const RunSlice& input : inputs)
      all.insert(all.end(), input.tables.begin(), input.tables.end());
    all.insert(all.end(), output.tables.begin(), output.tables.end());
    return all;
  }

  // For one table, which stays in its run.
  static CompactionPlan InPlace(const RunSlice& table, CompactionAction action) {
    return {.inputs = {table},
            .output = {table.id},
            .action = action,
            .output_bytes = table.tables.front()->size_bytes()};
  }
};

// Names a table for later, without keeping it alive.
struct TableTicket {
  TableTicket(RunId id, const LiveTable& named) : run(id), table(named.weak_from_this()) {}

  RunId run;
  std::weak_ptr<const LiveTable> table;

  // Nothing if it has been rewritten, trimmed or moved.
  std::optional<RunSlice> FindIn(const Version& version) const {
    const TableRef held = table.lock();
    const Run found = held != nullptr ? Overlapping(version.TablesOf(run), held->range()) : Run();
    if (found.empty() || found.front() != held.get()) return std::nullopt;
    return RunSlice{run, found.first(1)};
  }
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_PLAN_H_
