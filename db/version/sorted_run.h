// One sorted run of a version. Immutable.
//
// Its tables are held in chunks of a few dozen, each with its sums and its own locator. A changed
// run shares every chunk that the change did not touch, so among 20,000 tables an edit rebuilds one
// chunk and copies some pointers.

#ifndef SIFTDB_DB_VERSION_SORTED_RUN_H_
#define SIFTDB_DB_VERSION_SORTED_RUN_H_

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "db/files/live_table.h"
#include "db/version/run.h"
#include "db/version/table_locator.h"
#include "util/kv/key_index.h"

namespace siftdb::internal {

class SortedRun {
 public:
  // `base`, which may be null, without the tables `removed` and with those `added`.
  SortedRun(RunId id, const SortedRun* base, Run removed, std::span<const TableRef> added);

  RunId id() const { return id_; }
  Run tables() const { return tables_; }
  RunSlice slice() const { return {id_, tables_}; }
  const RunTotals& totals() const { return totals_; }

  // At most one.
  std::span<const Candidate> Locate(std::string_view key) const {
    return chunks_[ChunkFor(key)]->locator.Locate(key);
  }

 private:
  struct Chunk {
    Chunk(RunId id, std::span<const TableRef> held);

    std::vector<TableRef> owners;
    std::vector<const LiveTable*> tables;
    RunTotals totals;
    TableLocator locator;
  };

  // The first that ends at or after `key`, or else the last.
  size_t ChunkFor(std::string_view key) const {
    return std::min(chunk_ends_.LowerBound(key), chunks_.size() - 1);
  }
  void AddChunks(std::vector<TableRef> tables);

  const RunId id_;
  std::vector<std::shared_ptr<const Chunk>> chunks_;
  KeyIndex chunk_ends_;
  std::vector<const LiveTable*> tables_;
  RunTotals totals_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_SORTED_RUN_H_
