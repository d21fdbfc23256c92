// The first step of every lookup, and for most absent keys the only one: hash once, ask the
// filters.
//
// Filters outgrow the processor's caches, so what this costs is waiting for memory. The processor
// can wait for several lookups at once if it sees far enough ahead, so every instruction counts.
// The sieve is one short function, compiled for each kind of processor, whose branches nearly
// always go the same way. It hands nothing on: a key that passes is hashed and probed again, from
// the processor's cache, which costs less than keeping that state would cost every miss.

#ifndef SIFTDB_DB_READ_SIEVE_H_
#define SIFTDB_DB_READ_SIEVE_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "db/tree/tree.h"
#include "util/base/hash.h"
#include "util/filter/bloom.h"

namespace siftdb::internal {

struct SiftedKey {
  KeyHash hash;
  std::span<const Candidate> candidates;
};

// Without asking any filter.
inline SiftedKey Locate(const View& view, std::string_view key) {
  return {HashKey(key), view.version->locator().Candidates(key)};
}

// False if every memtable's and every candidate's filter rules the key out, and only then are the
// tables' answers counted. True proves nothing, and is the answer for a closed tree or a key over
// the limit.
using SiftOne = bool (*)(const Tree& tree, std::string_view key);

inline constexpr size_t kMaxSiftedKeys = 32;

// The same for several keys, with a bit for each in the result.
using SiftMany = uint32_t (*)(const View& view, std::span<const std::string_view> keys,
                              SiftedKey* sifted);

struct Sieve {
  SiftOne one;
  SiftMany many;

  static Sieve For(ProbeKind kind);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_SIEVE_H_
