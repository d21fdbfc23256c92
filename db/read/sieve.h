// The first step of every lookup, and for most absent keys the only one: hash once, ask the
// filters.
//
// Filters outgrow the processor's caches, so what this costs is waiting for memory. The processor
// can wait for several lookups at once if it sees far enough ahead. So the sieve is one short
// function, compiled for each kind of processor, whose branches nearly always go the same way.

#ifndef SIFTDB_DB_READ_SIEVE_H_
#define SIFTDB_DB_READ_SIEVE_H_

#include <span>
#include <string_view>

#include "db/tree/tree.h"

namespace siftdb::internal {

struct SiftedKey {
  KeyHash hash;
  std::span<const Candidate> candidates;
};

// False if every memtable's and every candidate's filter rules the key out. True proves nothing.
using SiftOne = bool (*)(const View& view, std::string_view key, SiftedKey& sifted);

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
