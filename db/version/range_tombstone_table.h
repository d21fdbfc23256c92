// A family's flushed range tombstones: in memory, and in a few tables beside the levels.
//
// A row's key is where ranges begin, and each entry's value where one ends.

#ifndef SIFTDB_DB_VERSION_RANGE_TOMBSTONE_TABLE_H_
#define SIFTDB_DB_VERSION_RANGE_TOMBSTONE_TABLE_H_

#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "db/files/live_table.h"
#include "db/files/table_cache.h"
#include "util/kv/entry.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {

struct RangeTombstoneTable {
  TableRef file;
  RangeTombstones tombstones = {};

  static absl::StatusOr<RangeTombstoneTable> Read(TableRef file);
  // There must be some `tombstones`, and they may have repeats.
  static absl::StatusOr<RangeTombstoneTable> Write(std::vector<RangeTombstone> tombstones,
                                                   FamilyId family, TableCache& cache);
};

class RangeTombstoneTables {
 public:
  std::span<const RangeTombstoneTable> tables() const { return tables_; }  // oldest first
  const RangeTombstones& tombstones() const { return tombstones_; }
  Sequence newest() const { return newest_; }

  // The files that `other` lacks.
  std::vector<TableRef> Without(const RangeTombstoneTables& other) const;

  void Add(RangeTombstoneTable table);

  // Writes `added` along with the newest tables, as far as those are not much larger. So the tables
  // stay few, and a small flush does not rewrite a large one. On a full disk it takes along only as
  // many as fit.
  absl::StatusOr<RangeTombstoneTables> With(std::vector<RangeTombstone> added, FamilyId family,
                                            TableCache& cache) const;

 private:
  std::vector<RangeTombstoneTable> tables_;
  RangeTombstones tombstones_;
  Sequence newest_{};
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_RANGE_TOMBSTONE_TABLE_H_
