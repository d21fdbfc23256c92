// The first step of every lookup, and for most absent keys the only one: hash once, ask the
// filters.
//
// What this costs is its count of instructions: the fewer there are, the further ahead the
// processor sees, and the more of the waits for the filters' memory overlap. So the fast path is
// one short function, compiled for each kind of processor, whose branches nearly always go the same
// way. Only a key that passes pays for writing down how far it has come.

#ifndef SIFTDB_DB_READ_FILTER_FAST_PATH_H_
#define SIFTDB_DB_READ_FILTER_FAST_PATH_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "db/version/column_family.h"
#include "db/version/read_state.h"
#include "db/version/version.h"
#include "util/base/hash.h"
#include "util/filter/bloom.h"

namespace siftdb::internal {

inline constexpr size_t kMaxProbedKeys = 32;

// How far a key has come through the tables' filters of one read state. Their answers so far have
// been counted. It says nothing of the memtables, which may have gained the key since.
struct KeyProbe {
  KeyHash hash{};
  Candidates rest;
  bool next_has_passed = false;  // the filter of the first of `rest` has said maybe

  static KeyProbe Start(const ReadState& state, std::string_view key) {
    return {HashKey(key), state.version->Locate(key)};
  }
};

struct FilterFastPath {
  // `probe` is of the guard's state. It is null for a closed family or a key over the limit.
  using Search = absl::FunctionRef<void(ReadStateGuard& guard, const KeyProbe* probe)>;

  // Calls `search` unless every memtable's and every candidate's filter rules the key out.
  using One = void (*)(const ColumnFamily& family, std::string_view key, Search search);
  One one;
  // The same for a key that is likely to be written next. Its place in the active memtable is
  // fetched during the wait for the filters.
  One one_to_write;

  // For up to `kMaxProbedKeys` keys. Each that is not ruled out has a bit in the result, and its
  // probe at its position.
  uint32_t (*many)(const ReadState& state, std::span<const std::string_view> keys,
                   std::span<KeyProbe, kMaxProbedKeys> probes);

  static FilterFastPath For(ProbeKind kind);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_FILTER_FAST_PATH_H_
