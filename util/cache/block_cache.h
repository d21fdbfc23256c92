// Keeps recently used blocks in memory, up to a budget. Safe to share between threads.
//
// There is no hash table. A table has a `CacheSlot` for each of its blocks, beside the block's
// offset, so a hit is one load and takes no lock. The cache only decides which slots stay filled,
// by the CLOCK rule: a hand sweeps the blocks and evicts one that went unused since its last pass.
//
// Once full, it admits a block only on its second request. Most blocks that are asked for once are
// not asked for again, and evicting for their sake costs about as much as reading them did.

#ifndef SIFTDB_UTIL_CACHE_BLOCK_CACHE_H_
#define SIFTDB_UTIL_CACHE_BLOCK_CACHE_H_

#include <cstddef>
#include <vector>

#include "util/cache/block.h"
#include "util/memory/aligned_buffer.h"
#include "util/memory/heap_footprint.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

// When a block may enter, from the easiest to the strictest.
enum class Admission {
  kAlways,
  kWhileThereIsRoom,
  kOnlyIfRoom,
  kOnSecondRequest,
  kOnSecondRequestIfRoom,
  kNever,
};

inline bool NeedsRoom(Admission admission) {
  return admission == Admission::kOnlyIfRoom || admission == Admission::kOnSecondRequestIfRoom;
}

// What the cache has seen of one scan.
struct ScanHistory {
  uint64_t hit_bytes = 0;
  uint64_t missed_bytes = 0;
  bool is_repeat = false;  // of an earlier one, going by its last sample
};

enum class CacheMemory { kHugePages, kHeap };

class BlockCache {
 public:
  // `when_full` is the admission once there is no room. It can be changed to measure what it saves.
  explicit BlockCache(size_t capacity_bytes, Admission when_full = Admission::kOnSecondRequest,
                      CacheMemory memory = CacheMemory::kHugePages);

  // Evicts what no longer fits.
  void Resize(size_t capacity_bytes);

  // Starts loading the front of the block, where every reader begins. A prefetch cannot fault, so
  // it does not matter if the block is being freed.
  static void Prefetch(const CacheSlot& slot, size_t size_bytes = 4 * kCacheLineBytes) {
    if (const Block* block = slot.load(std::memory_order_relaxed); block != nullptr)
      PrefetchBytes(reinterpret_cast<const char*>(block), size_bytes);
  }

  // On a hit, `lease` holds the block.
  static bool Find(const CacheSlot& slot, BlockLease& lease) {
    Prefetch(slot);  // ahead of the fence in `Borrow`
    if (!lease.Borrow(slot)) return false;
    std::atomic<bool>& used = lease.block()->used_;
    if (!used.load(std::memory_order_relaxed)) used.store(true, std::memory_order_relaxed);
    return true;
  }

  // Fills `slot` with `block` or a copy, unless it is filled already, the block is too large, or it
  // has to wait for its second request.
  void Insert(CacheSlot& slot, Block& block, Admission admission = Admission::kWhileThereIsRoom);

  // The same choice for a block of that size which has no slot yet, and is known by a hash. If it
  // is true, insert with `kAlways` or `kOnlyIfRoom`, since its slot may belong to a fuller shard.
  bool Admits(uint64_t hash, size_t size_bytes, Admission admission = Admission::kWhileThereIsRoom);

  // For the next block that `scan` has missed. Pages that are read again and again deserve the
  // cache as hot keys do, but a long scan must not push those out.
  Admission AdmissionIn(ScanHistory& scan, uint64_t hash, size_t size_bytes);
  Admission AdmissionIn(ScanHistory& scan, const CacheSlot& slot, const Block& block);

  // Must be called before a slot, or the cache, is destroyed.
  void Erase(CacheSlot& slot);

  // Call about once a second.
  void ReleaseSomeIdleMemory() {
    if (frames_ != nullptr) frames_->ReleaseSomeIdlePages();
  }

  size_t used_bytes() const;

 private:
  struct alignas(kCacheLineBytes) Shard {
    Mutex mutex{LockRank::kCacheShard};
    // All its blocks. In an array, those ahead of the hand can be fetched before it gets there.
    std::vector<Block*> ring ABSL_GUARDED_BY(mutex);
    size_t hand ABSL_GUARDED_BY(mutex) = 0;
    std::atomic<size_t> used_bytes = 0;                    // changed only under the lock
    std::vector<BlockRef> evicted ABSL_GUARDED_BY(mutex);  // but still leased
  };

  static size_t Charge(const Block& block) {
    return Charge(block.bytes().size(), block.in_frame());
  }
  static size_t Charge(size_t size_bytes, bool in_frame);
  Shard& ShardOf(uint64_t hash);
  bool TakesFrame(size_t size_bytes, const Shard& shard) const;
  BlockRef CopyToFrame(const Block& block);
  bool WasRequestedLately(uint64_t hash, size_t size_bytes);
  void Add(Shard& shard, CacheSlot& slot, BlockRef reference)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(shard.mutex);
  void Evict(Shard& shard, Block& block) ABSL_EXCLUSIVE_LOCKS_REQUIRED(shard.mutex);
  void EvictOne(Shard& shard) ABSL_EXCLUSIVE_LOCKS_REQUIRED(shard.mutex);
  void TrimHeapIfBloated();

  const Admission when_full_;
  const std::shared_ptr<FramePool> frames_;  // null for the heap
  std::vector<Shard> shards_;
  std::atomic<size_t> shard_capacity_bytes_;
  // A tag for each recently refused block, at one of two places that a later one will take over.
  std::vector<std::atomic<uint16_t>> refused_;
  HeapFootprint footprint_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_CACHE_BLOCK_CACHE_H_
