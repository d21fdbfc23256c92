// Plans the compactions that keep a family in shape. Pure functions of a version.
//
// The levels fill from the bottom up: the last holds most of the data, each level above aims for an
// eighth of the one below, and levels that would be smaller than a few flushes are not in use. The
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

inline constexpr size_t kLevel0CompactionRuns = 4;
inline constexpr size_t kLevel0SlowdownRuns = 10;
inline constexpr size_t kLevel0StopRuns = 20;

// A merge of this many bytes takes some tens of milliseconds.
inline constexpr uint64_t kQuickMergeBytes = uint64_t{4} << 20;

// How far over its target each level but the last is. One is due from 1 on.
std::array<double, kLastLevel> LevelScores(const Version& version, const TargetSizes& sizes);

// The bytes by which the levels exceed their targets.
uint64_t CompactionDebtBytes(const Version& version, const TargetSizes& sizes);

// Merges the newest runs of level 0, those after `epoch`, with each other, if they are too small to
// be worth rewriting the base level for. Frequent flushes and short-lived processes leave many.
std::optional<CompactionPlan> PlanIntraLevel0(const Version& version, Epoch epoch,
                                              const TargetSizes& sizes);

// The next step of taking the runs of level 0 up to `epoch` to the base level, if any is left.
std::optional<CompactionPlan> PlanSweepStep(const Version& version, Epoch epoch,
                                            const TargetSizes& sizes);

// A few tables of a level between the first and the last, the cheapest to push down first. `turn`
// says where among many to look.
std::vector<RunSlice> PushDownCandidates(const Version& version, int level, size_t turn,
                                         const TargetSizes& sizes);

// The first step of taking one such table to the next level in use. A table of the last level can
// go no further, and is joined with the small tables after it.
CompactionPlan PlanPushDown(const Version& version, const RunSlice& table,
                            const TargetSizes& sizes);

// A step that takes the keys from `start` on, of the run `newest` and of all older ones above
// `level`, to that level. Of `newest` it takes no table from `limit` on. `start` is the first key
// of one of their tables.
CompactionPlan PlanMergeStep(const Version& version, RunId newest, std::string_view start,
                             const std::optional<std::string>& limit, int level,
                             const TargetSizes& sizes);

// Whether a table of `run` can go to `level` as it is. Only the runs from `newest` on count.
bool CanMove(const Version& version, const LiveTable& table, RunId run, RunId newest, int level,
             const TargetSizes& sizes);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_LEVEL_PICKER_H_
