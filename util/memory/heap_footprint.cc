#include "util/memory/heap_footprint.h"

#include <algorithm>

#include "util/sync/hazard.h"

namespace siftdb::internal {

// With this many, threads share `malloc`'s arenas too.
HeapId HeapOfThisThread() {
  return static_cast<HeapId>(1 + ThreadSlot::Current().index() % UINT8_MAX);
}

void HeapFootprint::NoteAllocated(HeapId heap, size_t size_bytes) {
  std::atomic<size_t>& free_bytes = FreeBytesOf(heap);
  size_t before = free_bytes;
  while (!free_bytes.compare_exchange_weak(before, before - std::min(before, size_bytes))) {
  }
  if (size_bytes > before) bytes_ += size_bytes - before;
}

void HeapFootprint::NoteFreed(HeapId heap, size_t size_bytes) {
  if (heap == HeapId::kSharedPool) {
    bytes_ -= size_bytes;  // it gives its pages back by itself
  } else {
    FreeBytesOf(heap) += size_bytes;
  }
}

void HeapFootprint::NoteTrimmed() {
  for (std::atomic<size_t>& free_bytes : free_bytes_) bytes_ -= free_bytes.exchange(0);
}

}  // namespace siftdb::internal
