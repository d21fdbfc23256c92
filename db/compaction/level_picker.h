// Plans the compactions that keep the levels in shape. Pure functions of a version.
//
// The levels fill from the bottom up: the last holds most of the data, each level above aims for an
// eighth of the one below, and levels that would be smaller than 32 tables are not in use. The
// first that is in use is the base level. Tables above it, which an ingest may put there, go down
// along with level 0.
//
// A merge is a step of about one table's bytes, however wide its inputs are. So level 0, whose
// tables may each span all keys, goes down in a sweep of steps from left to right:
//
//   level 0   . . . . . . . [------------------]     each step cuts off the front,
//             . . . . . . . [------------------]
//   base      [new] [new]   [ old ] [ old ] [ old ]   and frees the tables that it has replaced

#ifndef SIFTDB_DB_COMPACTION_LEVEL_PICKER_H_
#define SIFTDB_DB_COMPACTION_LEVEL_PICKER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/compaction/plan.h"
#include "db/files/live_table.h"
#include "db/format/manifest_edit.h"
#include "db/format/settings.h"
#include "db/version/run.h"
#include "db/version/version.h"

namespace siftdb::internal {

// A merge of this many bytes takes some tens of milliseconds.
inline constexpr uint64_t kQuickMergeBytes = uint64_t{4} << 20;

// The first level under `level` that is in use.
int LevelBelow(int level, const Version& version, const TargetSizes& sizes);

// How far over its target each level between the first and the last is. One is due from 1 on.
std::array<double, kLastLevel> LevelScores(const Version& version, const TargetSizes& sizes);

// The bytes by which the levels exceed their targets.
uint64_t CompactionDebtBytes(const Version& version, const TargetSizes& sizes);

// A few tables of a level between the first and the last, the cheapest to push down first. `turn`
// says where among many to look.
std::vector<RunSlice> PushDownCandidates(const Version& version, int level, size_t turn,
                                         const TargetSizes& sizes);

// The first step of taking one such table to the next level in use.
CompactionPlan PlanPushDown(const Version& version, const RunSlice& table,
                            const TargetSizes& sizes);

// Merges a table with the small ones that follow it in its run, up to about one table's bytes.
CompactionPlan PlanJoin(const Version& version, const RunSlice& table, const TargetSizes& sizes);

// The tables of `run` that a merge of those keys into it takes. Small neighbours of a gap are among
// them, or every step into it would leave one more.
Run WithSmallNeighbours(Run run, const KeySpan& keys, const TargetSizes& sizes);

// A step that takes the keys from `start` on, of the run `newest` and of all older ones above
// `target`, to that run. Of `newest` it takes no table from `limit` on. `start` is the first key
// of one of their tables. It writes about a table for each of the `threads`.
CompactionPlan PlanMergeStep(const Version& version, RunId newest, std::string_view start,
                             const std::optional<std::string>& limit, RunId target,
                             const TargetSizes& sizes, size_t threads = 1);

// Whether a table of `run` can go to `level` as it is. Only the runs from `newest` on count.
bool CanMove(const Version& version, const LiveTable& table, RunId run, RunId newest, int level,
             const TargetSizes& sizes);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_LEVEL_PICKER_H_
