// A family's flushed range deletions: in memory, and in one table beside the levels.
//
// A row's key is where ranges begin, and each entry's value where one ends. The table is written
// anew whenever a flush brings more or a compaction leaves some with nothing to hide.

#ifndef SIFTDB_DB_TREE_RANGE_DELETION_TABLE_H_
#define SIFTDB_DB_TREE_RANGE_DELETION_TABLE_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "db/tree/new_tables.h"
#include "util/kv/range_deletions.h"

namespace siftdb::internal {

struct RangeDeletionTable {
  TableRef file = nullptr;  // null while there are none
  RangeDeletions deletions = {};

  static absl::StatusOr<RangeDeletionTable> Read(TableRef file);
  static absl::StatusOr<RangeDeletionTable> Write(std::vector<RangeDeletion> deletions,
                                                  FamilyId family, const TableSite& site);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TREE_RANGE_DELETION_TABLE_H_
