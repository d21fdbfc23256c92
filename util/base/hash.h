// XXH3, for keys and for checksums. Both results are part of the stored formats.

#ifndef SIFTDB_UTIL_BASE_HASH_H_
#define SIFTDB_UTIL_BASE_HASH_H_

#include <cstdint>
#include <string_view>

#define XXH_INLINE_ALL
#include <xxhash.h>

static_assert(XXH_VERSION_NUMBER >= 800,
              "siftdb needs xxHash 0.8 or later: earlier ones hash differently, and so cannot read "
              "its files");

namespace siftdb::internal {

// Computed once for a lookup. Each filter remixes it with a seed of its own.
enum class KeyHash : uint64_t {};

inline KeyHash HashKey(std::string_view key) {
  return KeyHash{XXH3_64bits(key.data(), key.size())};
}

inline uint64_t Checksum(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_BASE_HASH_H_
