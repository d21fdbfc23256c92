// Finds the tables whose key ranges hold a key, with one search for all runs together.
//
// The tables' ends cut the key space into intervals, and each interval lists its tables:
//
//   newer run      [c----------k]
//   older run   [a------f]  [h------p]
//   interval    0  1      2 3    4         1 lists both the newer table and [a, f]
//
// Immutable. It points into the tables and does not keep them alive.

#ifndef SIFTDB_DB_TREE_TABLE_LOCATOR_H_
#define SIFTDB_DB_TREE_TABLE_LOCATOR_H_

#include <span>
#include <string_view>
#include <vector>

#include "db/tree/table_store.h"
#include "util/key_index.h"

namespace siftdb::internal {

// Tables in key order that do not overlap.
using Run = std::span<const TableRef>;

struct Candidate {
  const Bloom* filter;  // null means "maybe"
  const Table* table;
};

class TableLocator {
 public:
  // `runs` are newest first.
  explicit TableLocator(std::span<const Run> runs);

  // Newest first.
  std::span<const Candidate> Candidates(std::string_view key) const {
    const size_t interval = boundaries_.UpperBound(key);
    return {candidates_.data() + starts_[interval], candidates_.data() + starts_[interval + 1]};
  }

 private:
  KeyIndex boundaries_;
  std::vector<uint32_t>
      starts_;  // of each interval's list in `candidates_`, and the end of the last
  std::vector<Candidate> candidates_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TREE_TABLE_LOCATOR_H_
