// Random-looking numbers from a key's hash. Every filter places its keys with these, so they are
// part of the stored formats.

#ifndef SIFTDB_UTIL_FILTER_DRAW_H_
#define SIFTDB_UTIL_FILTER_DRAW_H_

#include <cstdint>

#include "util/base/hash.h"

namespace siftdb::internal {

// 2^64 over the golden ratio.
inline constexpr uint64_t kDrawMultiplier = 0x9e3779b97f4a7c15;

inline uint64_t NextDraw(uint64_t draw) {
  const auto product = static_cast<unsigned __int128>(draw) * kDrawMultiplier;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

inline uint64_t FirstDraw(KeyHash hash, uint64_t seed) {
  return NextDraw(static_cast<uint64_t>(hash) ^ seed);
}

// One of `count` places, chosen by the high half of `draw`. The low half stays free for other use.
inline uint32_t Pick(uint64_t draw, uint32_t count) { return (draw >> 32) * count >> 32; }

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_DRAW_H_
