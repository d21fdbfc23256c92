// Chooses the value files whose garbage to collect. Pure functions of a version.

#ifndef SIFTDB_DB_COMPACTION_VALUE_PICKER_H_
#define SIFTDB_DB_COMPACTION_VALUE_PICKER_H_

#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "db/compaction/plan.h"
#include "db/format/file_names.h"
#include "db/version/read_state.h"
#include "db/version/value_file_set.h"

namespace siftdb::internal {

using PlanAcceptor = absl::FunctionRef<bool(const CompactionPlan&)>;

// The share of a family's value files that may be dead. Under steady overwrites, the first costs
// about half a byte of copying for each byte put.
inline constexpr double kDeadValueShareWhileBusy = 0.4;
inline constexpr double kDeadValueShareAtRest = 0.125;

inline bool IsTooDead(const ValueFileSet& files, double dead_share) {
  return static_cast<double>(files.dead_bytes()) >
         dead_share * static_cast<double>(files.record_bytes());
}

// While they are too dead: the deadest file that `accept` takes. Otherwise, neighbours
// that are too small to keep apart.
std::optional<CompactionPlan> PickCollection(const ValueFileSet& files, double dead_share,
                                             const TargetSizes& sizes, PlanAcceptor accept);

// The free space for the merges that show values to be dead. New value files leave it alone, or
// overwritten values could fill the disk for good.
uint64_t RoomToFindDeadValues(const ReadState& state);

// For a full disk: the file that takes least room to collect, of those that are worth it.
std::optional<CompactionPlan> PickCollectionForSpace(const ValueFileSet& files);

// For `Compact`: the first file with a number below `first_new` of which more than `dead_share` is
// dead.
std::optional<CompactionPlan> PickAnyCollection(const ValueFileSet& files, double dead_share,
                                                FileNumber first_new);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_VALUE_PICKER_H_
