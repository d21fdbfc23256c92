// Estimates the memory that `malloc` keeps for a cache, which can be far more than the cache holds.
// Safe to share between threads.
//
// What is freed is of use only to the thread that allocated it. So each thread keeps the most that
// it ever had, and threads that take turns at filling the cache would each keep a cache's worth.

#ifndef SIFTDB_UTIL_MEMORY_HEAP_FOOTPRINT_H_
#define SIFTDB_UTIL_MEMORY_HEAP_FOOTPRINT_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "util/base/prefetch.h"

namespace siftdb::internal {

// Where memory comes from, and goes back to.
enum class HeapId : uint8_t { kSharedPool };

HeapId HeapOfThisThread();

class alignas(kCacheLineBytes) HeapFootprint {
 public:
  void NoteAllocated(HeapId heap, size_t size_bytes);
  void NoteFreed(HeapId heap, size_t size_bytes);
  void NoteTrimmed();

  size_t bytes() const { return bytes_; }

 private:
  std::atomic<size_t>& FreeBytesOf(HeapId heap) { return free_bytes_[static_cast<size_t>(heap)]; }

  std::atomic<size_t> bytes_ = 0;  // those in use, and the free ones of all heaps
  alignas(kCacheLineBytes) std::array<std::atomic<size_t>, UINT8_MAX + 1> free_bytes_ = {};
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_MEMORY_HEAP_FOOTPRINT_H_
