// Decides which runs of level 0 merge, and where to.
//
// Level 0 is tiered. Taking it down whenever it has a few runs would rewrite the base level for
// each few flushes. So once it is full, its newest runs merge into the oldest run that they
// outweigh, which may be the base level. With sizes in flushes, the newest first:
//
//   1 1 1 1 1 1 1 | 21   ─►           7 | 21
//   1 1 1 1 1 1 7 | 21   ─►         6 7 | 21
//   1 1 1 1 1 6 7 | 21   ─►          18 | 21
//   1 1 1 1 1 1 18 | 21  ─►             | 45
//
// A byte is thus written again only when its run at least doubles.

#ifndef SIFTDB_DB_COMPACTION_TIER_PICKER_H_
#define SIFTDB_DB_COMPACTION_TIER_PICKER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "db/compaction/plan.h"
#include "db/format/manifest_edit.h"
#include "db/version/run.h"
#include "db/version/version.h"

namespace siftdb::internal {

// Each further run saves writes, and costs every miss a filter probe and every seek a cursor.
inline constexpr size_t kLevel0CompactionRuns = 7;
// The runs of a long merge count until it ends, so there is room for a second lot above them.
inline constexpr size_t kLevel0SlowdownRuns = 16;
inline constexpr size_t kLevel0StopRuns = 24;

// Some neighbouring runs of level 0, which merge step by step from their first key to their last.
// It keeps to the runs that it began with. Taking in newer ones would send it back to the first
// key, and under steady writes it would never end.
struct Sweep {
  Epoch newest{};
  std::optional<Epoch> into = {};  // the oldest of them, or nothing for the base level

  bool Takes(RunId run) const {
    return run.level == 0 && run.epoch <= newest && (!into.has_value() || run.epoch > *into);
  }
  bool operator==(const Sweep&) const = default;
};

// How much a sweep to the base level rewrites there. Level 0 spans all tables between two ordered
// streams, but has keys only at their ends. Ranges cannot tell that from scattered keys, so this
// expects the same share of the tables in the way as the last such sweep took.
class BaseRewrite {
 public:
  uint64_t ExpectedBytes(const Version& version, const TargetSizes& sizes) const;

  void NoteBegun(const Version& version, const TargetSizes& sizes);
  // Does nothing unless one has begun since the last call.
  void NoteEnded(const Version& version);

 private:
  double share_ = 1;
  std::vector<TableTicket> in_the_way_;
  uint64_t bytes_in_the_way_ = 0;
};

// The sweep that is due among the runs after `busy`. Those up to it are in other sweeps.
std::optional<Sweep> DueSweep(const Version& version, std::optional<Epoch> busy,
                              const TargetSizes& sizes, const BaseRewrite& base = {});

// One among those runs that was cut short, by `Close` or otherwise, as trimmed tables show.
std::optional<Sweep> UnfinishedSweep(const Version& version, std::optional<Epoch> busy);

// Of the runs that it takes.
uint64_t BytesInSweep(const Version& version, const Sweep& sweep);

// Its next step, which there must be bytes for.
CompactionPlan PlanSweepStep(const Version& version, const Sweep& sweep, const TargetSizes& sizes);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_TIER_PICKER_H_
