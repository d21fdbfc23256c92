// A family's flushed range tombstones: in memory, and in one table beside the levels.
//
// A row's key is where ranges begin, and each entry's value where one ends. The table is written
// anew whenever a flush brings more or a compaction leaves some with nothing to hide.

#ifndef SIFTDB_DB_VERSION_RANGE_TOMBSTONE_TABLE_H_
#define SIFTDB_DB_VERSION_RANGE_TOMBSTONE_TABLE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "db/files/live_table.h"
#include "db/files/table_cache.h"
#include "util/kv/entry.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {

struct RangeTombstoneTable {
  TableRef file = nullptr;  // null while there are none
  RangeTombstones tombstones = {};

  Sequence newest() const {
    return file != nullptr ? file->properties().largest_sequence : Sequence{};
  }

  static absl::StatusOr<RangeTombstoneTable> Read(TableRef file);
  // `tombstones` may have repeats.
  static absl::StatusOr<RangeTombstoneTable> Write(std::vector<RangeTombstone> tombstones,
                                                   FamilyId family, TableCache& cache);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_RANGE_TOMBSTONE_TABLE_H_
