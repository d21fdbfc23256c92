// Decides what to compact. Pure functions from a version to a plan.
//
// The tree is leveled from the bottom up: the last level holds most of the data, each level above
// aims for an eighth of the one below, and levels that would be smaller than a few flushes stay
// empty. So a small database has one level under level 0, and space overhead stays near 1/7.

#ifndef SIFTDB_DB_COMPACTION_PICKER_H_
#define SIFTDB_DB_COMPACTION_PICKER_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "db/tree/version.h"

namespace siftdb::internal {

inline constexpr size_t kLevel0CompactionCount = 4;
inline constexpr size_t kLevel0SlowdownCount = 10;
inline constexpr size_t kLevel0StopCount = 20;

// A merge of this many bytes takes some tens of milliseconds.
inline constexpr uint64_t kQuickMergeBytes = uint64_t{4} << 20;

struct TreeSizes {
  // What one write buffer comes to once it is compressed to about half.
  explicit TreeSizes(size_t write_buffer_bytes) : table_bytes(write_buffer_bytes / 2) {}

  uint64_t table_bytes;
};

enum class CompactionAction {
  kMerge,
  kMove,      // the inputs overlap nothing, and go down as they are
  kDrop,      // range deletions hide all of them
  kRefilter,  // they stay where they are, with new filters
};

struct CompactionPlan {
  std::vector<std::vector<TableRef>> runs;  // the inputs, newest first
  int output_level = 0;
  CompactionAction action = CompactionAction::kMerge;

  std::vector<TableRef> tables() const;
};

// The most urgent compaction, if any is due.
std::optional<CompactionPlan> PickCompaction(const Version& version, const TreeSizes& sizes);

// Merges all of level 0, or part of a deeper level but the last, into the next that is in use.
CompactionPlan PlanMergeDown(const Version& version, int level, std::span<const TableRef> tables,
                             const TreeSizes& sizes);

// Takes all those keys to the last level.
std::optional<CompactionPlan> PlanRangeCompaction(const Version& version, const KeySpan& keys);

// Gives new filters to the newest table whose file was made before `first_new`.
std::optional<CompactionPlan> PlanRefilter(const Version& version, FileNumber first_new);

// The bytes by which the levels exceed their targets.
uint64_t CompactionDebtBytes(const Version& version, const TreeSizes& sizes);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_PICKER_H_
