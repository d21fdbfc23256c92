// Asking for memory ahead of its use.

#ifndef SIFTDB_UTIL_BASE_PREFETCH_H_
#define SIFTDB_UTIL_BASE_PREFETCH_H_

#include <algorithm>
#include <cstddef>

namespace siftdb::internal {

inline constexpr size_t kCacheLineBytes = 64;

// Starts loading the cache line at `address`, which need not be valid.
//
// GCC takes a function that only prefetches for one with no effect, and deletes the calls to it
// that it has not inlined yet. The empty statement counts as an effect.
template <typename T>
void PrefetchLine(const T* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

// Starts loading cache lines from `bytes` on. It is harmless to run past the end of an object.
inline void PrefetchBytes(const char* bytes, size_t size) {
  for (size_t at = 0; at < size; at += kCacheLineBytes) PrefetchLine(bytes + at);
}

// For an append of `size` bytes at `end`: starts loading the lines of one that comes a few later.
// A store that misses the cache would hold up the next lock or unlock. With no bytes, `end` may be
// null.
inline void PrefetchAhead(const char* end, size_t size) {
  constexpr size_t kDistanceBytes = 8 * kCacheLineBytes;
  if (size > 0) PrefetchBytes(end + kDistanceBytes, std::min(size, kDistanceBytes));
}

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_BASE_PREFETCH_H_
