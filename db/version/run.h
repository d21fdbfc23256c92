// Runs of tables, and sums and searches over them.

#ifndef SIFTDB_DB_VERSION_RUN_H_
#define SIFTDB_DB_VERSION_RUN_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "db/files/live_table.h"
#include "db/format/manifest_edit.h"
#include "util/base/clock.h"
#include "util/kv/key.h"

namespace siftdb::internal {

// Tables in key order that do not overlap. Whoever holds the version keeps them alive.
using Run = std::span<const LiveTable* const>;

// For a run, or any other list, of what is held elsewhere.
template <typename Owners>
auto PointersTo(const Owners& owners) {
  std::vector<decltype(owners.front().get())> pointers;
  pointers.reserve(owners.size());
  for (const auto& owner : owners) pointers.push_back(owner.get());
  return pointers;
}

// Each level from 1 on is one sorted run, and level 0 has one for each flush. The lower of two ids
// is the newer run.
struct RunId {
  int level = 0;
  Epoch epoch{};  // 0 outside level 0

  bool operator==(const RunId&) const = default;
  std::strong_ordering operator<=>(const RunId& other) const {
    return std::tie(level, other.epoch) <=> std::tie(other.level, epoch);
  }
};

// Some tables of one sorted run, which stand next to each other.
struct RunSlice {
  RunId id;
  Run tables = {};
};

struct RunTotals {
  uint64_t tables = 0;
  uint64_t bytes = 0;
  uint64_t keys = 0;
  uint64_t filter_bytes = 0;
  uint64_t trimmed_tables = 0;
  uint64_t unsampled_tables = 0;  // those of version 1
  uint64_t spare_entries = 0;     // deletions, and those that are not their key's newest
  WallTime stale_at = kNever;     // the first of any table

  void Add(const RunTotals& other);
};

RunTotals TotalsOf(Run tables);

// The part of a run that may have any of those keys.
Run Overlapping(Run run, const KeyRange& range);
Run Within(Run run, const KeySpan& keys);

// About how much of the run they take.
uint64_t BytesWithin(Run run, const KeySpan& keys);
double KeysWithin(Run run, const KeySpan& keys);

// The key about `bytes` further on in the run than `key`. Nothing if the run ends before that.
std::optional<std::string> KeyBytesAfter(Run run, std::string_view key, uint64_t bytes);

// The run must not be empty.
inline KeyRange RangeOf(Run run) {
  return {run.front()->range().smallest, run.back()->range().largest};
}

// Whether the tables, in this order, make a run.
bool IsRun(Run tables);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_RUN_H_
