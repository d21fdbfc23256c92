// Asking for memory ahead of its use.

#ifndef SIFTDB_UTIL_BASE_PREFETCH_H_
#define SIFTDB_UTIL_BASE_PREFETCH_H_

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

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_BASE_PREFETCH_H_
