// The order of all locks. A thread takes them from the top down, and never two of one rank. Builds
// with assertions check that at every lock.

#ifndef SIFTDB_UTIL_SYNC_LOCK_ORDER_H_
#define SIFTDB_UTIL_SYNC_LOCK_ORDER_H_

#include <cassert>
#include <cstdint>

namespace siftdb::internal {

enum class LockRank : uint8_t {
  kClosing,    // `Engine`: one `Close` at a time
  kLifecycle,  // `Engine`: resuming, refreshing, closing
  kPeriodic,   // `PeriodicTasks`

  // No user callback runs under any lock from here on, and nothing waits for a background job.
  kCatalog,  // from checking an edit until it is durable and visible
  kGroupCommit,
  kCommit,  // the order of commits, the live log, the active memtables
  kScheduler,
  kManifest,
  kWalSync,
  kValueSync,
  kValueWriter,
  kFamilySet,
  kFamily,  // publishing a read state
  kSnapshots,
  kTableCache,
  kMemoryLedger,
  kDescriptorCache,
  kCachedFile,
  kCacheShard,
  kDirectorySync,
  kMemoryFiles,

  kLeaf,  // any lock under which no other is taken
};

// The ranks that this thread holds, as bits.
inline thread_local uint32_t held_lock_ranks = 0;

// Checks that the thread holds no lock of that rank or a later one.
inline void AssertNoLockFrom([[maybe_unused]] LockRank rank) {
  assert(held_lock_ranks >> static_cast<int>(rank) == 0 && "against the order in lock_order.h");
}

inline void NoteLocking([[maybe_unused]] LockRank rank) {
#ifndef NDEBUG
  AssertNoLockFrom(rank);
  held_lock_ranks |= 1U << static_cast<int>(rank);
#endif
}

inline void NoteUnlocking([[maybe_unused]] LockRank rank) {
#ifndef NDEBUG
  held_lock_ranks &= ~(1U << static_cast<int>(rank));
#endif
}

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_SYNC_LOCK_ORDER_H_
