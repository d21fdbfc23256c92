// Finds the tables whose key ranges hold a key, with one search for several runs together.
//
// The tables' ends cut the key space into intervals, and each interval lists its tables:
//
//   newer run      [c----------k]
//   older run   [a------f]  [h------p]
//   interval    0  1      2 3    4         1 lists both the newer table and [a, f]
//
// Immutable. It keeps the filters that were in memory when it was made, but not the tables.

#ifndef SIFTDB_DB_VERSION_TABLE_LOCATOR_H_
#define SIFTDB_DB_VERSION_TABLE_LOCATOR_H_

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "db/version/run.h"
#include "table/format/table_filters.h"
#include "table/read/table.h"
#include "util/base/hash.h"
#include "util/filter/bloom.h"
#include "util/filter/hash_filter.h"
#include "util/kv/key_index.h"

namespace siftdb::internal {

struct Candidate {
  const Bloom* bloom;        // the filter, if it is of that design
  const HashFilter* filter;  // null means "maybe"
  const Table* table;
  size_t level;

  bool MayContain(KeyHash hash) const { return filter == nullptr || filter->MayContain(hash); }
};

class TableLocator {
 public:
  // Newest first.
  explicit TableLocator(std::span<const RunSlice> runs);
  TableLocator(const TableLocator&) = delete;
  TableLocator& operator=(const TableLocator&) = delete;

  // Newest first.
  std::span<const Candidate> Locate(std::string_view key) const {
    const size_t interval = boundaries_.UpperBound(key);
    return {starts_[interval], starts_[interval + 1]};
  }

 private:
  KeyIndex boundaries_;
  // Of each interval's list in `candidates_`, and the end of the last.
  std::vector<const Candidate*> starts_;
  std::vector<Candidate> candidates_;
  std::vector<std::shared_ptr<const TableFilters>> filters_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_TABLE_LOCATOR_H_
