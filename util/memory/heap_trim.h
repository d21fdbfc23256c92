// Has `malloc` give its free pages back to the system. Safe to call from any thread.

#ifndef SIFTDB_UTIL_MEMORY_HEAP_TRIM_H_
#define SIFTDB_UTIL_MEMORY_HEAP_TRIM_H_

namespace siftdb::internal {

// False if it is too soon after the last time. A trim holds up the host's own `malloc`, so the wait
// grows with the square of its cost: a second after one of 10 ms, and 100 s after one of 100 ms.
bool TryTrimHeap();

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_MEMORY_HEAP_TRIM_H_
