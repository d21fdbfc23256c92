// The first step of every lookup, and for most absent keys the only one: hash once, ask the
// filters.
//
// Filters outgrow the processor's caches, so what this costs is waiting for memory. The processor
// can wait for several lookups at once if it sees far enough ahead, so every instruction counts.
// The fast path is one short function, compiled for each kind of processor, whose branches nearly
// always go the same way. It hands nothing on: a key that passes is hashed and probed again, from
// the processor's cache, which costs less than keeping that state would cost every miss.

#ifndef SIFTDB_DB_READ_FILTER_FAST_PATH_H_
#define SIFTDB_DB_READ_FILTER_FAST_PATH_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "db/version/column_family.h"
#include "db/version/read_state.h"
#include "util/filter/bloom.h"

namespace siftdb::internal {

inline constexpr size_t kMaxProbedKeys = 32;

struct FilterFastPath {
  // False if every memtable's and every candidate's filter rules the key out, and only then are the
  // tables' answers counted. True proves nothing, and is the answer for a closed family or a key
  // over the limit.
  bool (*one)(const ColumnFamily& family, std::string_view key);

  // The same for up to `kMaxProbedKeys` keys, with a bit for each in the result.
  uint32_t (*many)(const ReadState& state, std::span<const std::string_view> keys);

  static FilterFastPath For(ProbeKind kind);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_FILTER_FAST_PATH_H_
