// Finds the compactions that give space back, where picker.h finds those that keep the tree in
// shape. Pure functions. `horizon` is the earliest moment that anyone can still read at.

#ifndef SIFTDB_DB_COMPACTION_GARBAGE_H_
#define SIFTDB_DB_COMPACTION_GARBAGE_H_

#include <optional>

#include "db/compaction/picker.h"
#include "db/tree/version.h"
#include "util/kv/entry.h"
#include "util/kv/range_deletions.h"

namespace siftdb::internal {

// A deletion is taken to free one entry, and pays for rewriting this many.
inline constexpr uint64_t kKeysPerDeletion = 10;

// In this order: dropping the tables that range deletions wholly cover; rewriting one of which much
// is covered or has expired; taking many deletions down to the keys that they hide.
std::optional<CompactionPlan> PickGarbage(const Version& version, const TreeSizes& sizes,
                                          Moment horizon);

// When the next table will be worth rewriting for what has expired in it.
WallTime NextStaleTime(const Version& version);

// Whether flushing these range deletions would let space be given back.
bool CoversMuch(const RangeDeletions& deletions, const Version& version);

// Whether some table may still have an entry that `deletion` hides.
bool MayHideAnything(const RangeDeletion& deletion, std::span<const Run> runs);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_GARBAGE_H_
