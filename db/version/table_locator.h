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
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "db/version/run.h"
#include "table/format/table_filters.h"
#include "table/read/table.h"
#include "util/base/hash.h"
#include "util/base/prefetch.h"
#include "util/filter/bloom.h"
#include "util/filter/fuse_probe.h"
#include "util/filter/hash_filter.h"
#include "util/kv/key_index.h"

namespace siftdb::internal {

// A table that may hold a key. One cache line has all that it takes to ask the table's filter.
struct alignas(kCacheLineBytes) Candidate {
  Candidate(const Table& table, int level, const HashFilter* filter);

  bool MayContain(KeyHash hash) const { return filter == nullptr || filter->MayContain(hash); }

  // Its two steps, to be inlined into a caller that has chosen a `Probe` from
  // "util/filter/bloom_probe.h". The first turns away nearly all absent keys.
  template <typename Probe>
  bool PassesFirstTest(KeyHash hash) const {
    if (inlined == Inlined::kFuse) return fuse.HeadsPass(hash);
    return inlined == Inlined::kNothing || bloom.Passes<Probe>(hash);
  }
  bool PassesSecondTest(KeyHash hash) const;

  void PrefetchFirstTest(KeyHash hash) const {
    if (inlined == Inlined::kFuse) return fuse.Prefetch(hash);
    if (inlined == Inlined::kBloom) return bloom.Prefetch(hash);
  }
  void PrefetchSecondTest(KeyHash hash) const;

  enum class Inlined : uint8_t { kFuse, kBloom, kNothing };

  union {
    FuseProbe fuse = {};
    Bloom::FirstLine bloom;
  };
  Inlined inlined = Inlined::kNothing;
  uint8_t level;
  const HashFilter* filter;  // null means "maybe"
  const Table* table;
};

class TableLocator {
 public:
  // Newest first.
  explicit TableLocator(std::span<const RunSlice> runs);
  TableLocator(const TableLocator&) = delete;
  TableLocator& operator=(const TableLocator&) = delete;

  // Newest first.
  std::span<const Candidate> Locate(std::string_view key) const {
    return ListOf(boundaries_.UpperBound(key));
  }
  // The same, to be inlined into a caller that has chosen a `Count` from "util/kv/head_count.h".
  template <typename Count>
  std::span<const Candidate> LocateBy(std::string_view key) const {
    return ListOf(boundaries_.UpperBoundBy<Count>(key));
  }

 private:
  std::span<const Candidate> ListOf(size_t interval) const {
    return {starts_[interval], starts_[interval + 1]};
  }

  KeyIndex boundaries_;
  // Of each interval's list in `candidates_`, and the end of the last.
  std::vector<const Candidate*> starts_;
  std::vector<Candidate> candidates_;
  std::vector<std::shared_ptr<const TableFilters>> filters_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_TABLE_LOCATOR_H_
