// How sure a deletion is to give a full disk more room than it takes itself. That decides how much
// of the reserve it may use. Any thread may ask.

#ifndef SIFTDB_DB_ENGINE_DELETION_YIELD_H_
#define SIFTDB_DB_ENGINE_DELETION_YIELD_H_

#include "db/catalog/edits.h"
#include "db/state/snapshot_list.h"

namespace siftdb::internal {

enum class DeletionYield {
  kDoubtful,  // a program can make any number of these
  kLikely,    // it ends a memtable, or tables that are tiny or that a snapshot keeps
  kCertain,   // it ends a family, or tables that are larger than its ranges
};

DeletionYield YieldOf(const OrderedEdit& deletion, const SnapshotList& snapshots);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ENGINE_DELETION_YIELD_H_
