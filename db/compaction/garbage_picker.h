// Finds the tables that hold space which could be given back. Pure functions of a version, which
// look at all of its tables. `horizon` is the earliest point that anyone can still read at.

#ifndef SIFTDB_DB_COMPACTION_GARBAGE_PICKER_H_
#define SIFTDB_DB_COMPACTION_GARBAGE_PICKER_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "db/compaction/plan.h"
#include "db/files/live_table.h"
#include "db/version/version.h"
#include "memtable/memtable.h"
#include "util/kv/entry.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {

// A deletion is taken to free one entry, and pays for rewriting this many.
inline constexpr uint64_t kKeysPerDeletion = 10;

// At rest, a family is compacted until no more than this share of its bytes is dead.
inline constexpr double kDeadShareAtRest = 0.15;

struct Garbage {
  enum class Remedy {
    kDrop,      // range tombstones cover all of the table
    kRewrite,   // much of it is covered, has expired, or was kept for a snapshot that is gone
    kPushDown,  // it hides much in the tables below
    kJoin,      // it is the first of several scraps in a row
  };

  Remedy remedy;
  TableTicket table;
  double live_share = 1;
};

// In the order of the remedies, and then the least alive first. Overwritten and deleted bytes count
// once they are `dead_share` of all. `turn` says which to sample of many tables. It stops at the
// surest kind that it finds, whose remedy may clear the rest, unless it `finds_all`.
std::vector<Garbage> FindGarbage(const Version& version, ReadPoint horizon, double dead_share,
                                 size_t turn, bool finds_all);

// Whether rewriting a table of the last level would leave anything out.
bool HasAnyGarbage(const LiveTable& table, const Version& version, ReadPoint horizon);

// Whether flushing these range tombstones would let space be given back.
bool CoversMuch(const RangeTombstones& tombstones, const Version& version);

// What a dead share is of. Large values count for a quarter: a compaction finds out that they are
// dead without copying those that are not, so it pays sooner.
double WeighedBytes(const Version& version);
double WeighedBytes(const Memtable& memtable);

// About what share of the family's bytes the memtable has made dead, its own included.
double DeadShareUnder(const Memtable& memtable, const Version& version);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_GARBAGE_PICKER_H_
