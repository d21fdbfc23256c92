// An uncompressed block in memory, and the two ways to hold on to one.

#ifndef SIFTDB_UTIL_CACHE_BLOCK_H_
#define SIFTDB_UTIL_CACHE_BLOCK_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string_view>
#include <utility>

#include "util/memory/frame_pool.h"
#include "util/memory/heap_footprint.h"
#include "util/sync/hazard.h"

namespace siftdb::internal {

class Block;

struct ReleaseBlock {
  void operator()(Block* block) const;
};

// One counted reference.
using BlockRef = std::unique_ptr<Block, ReleaseBlock>;

// Where a table keeps the cached copy of one of its blocks. Null when there is none.
using CacheSlot = std::atomic<Block*>;

// The bytes follow this header in one allocation, and never change once the block is shared.
class Block : public Guardable {
 public:
  static BlockRef Allocate(size_t size_bytes) {
    return BlockRef(new (::operator new(sizeof(Block) + size_bytes))
                        Block(size_bytes, HeapOfThisThread()));
  }

  std::span<char> buffer() { return {reinterpret_cast<char*>(this + 1), size_bytes_}; }
  std::string_view bytes() const { return {reinterpret_cast<const char*>(this + 1), size_bytes_}; }

  BlockRef Share() {
    references_.fetch_add(1, std::memory_order_relaxed);
    return BlockRef(this);
  }

 private:
  friend class BlockCache;
  friend struct ReleaseBlock;

  Block(size_t size_bytes, HeapId heap) : size_bytes_(size_bytes), heap_(heap) {}

  // Of a `FramePool`, rather than from `malloc`.
  bool in_frame() const { return heap_ == HeapId::kSharedPool; }

  // The cache's, under its shard's lock.
  CacheSlot* slot_ = nullptr;
  size_t place_ = 0;  // in the shard's ring

  const size_t size_bytes_;
  std::atomic<uint32_t> references_ = 1;
  std::atomic<bool> used_ = false;  // since the clock's hand last passed
  const HeapId heap_;
};

inline void ReleaseBlock::operator()(Block* block) const {
  if (block->references_.fetch_sub(1, std::memory_order_acq_rel) > 1) return;
  block->in_frame() ? FramePool::Return(reinterpret_cast<char*>(block)) : ::operator delete(block);
}

// Holds a block for the length of one lookup, in the thread that made it. A cached block is held
// by the thread's hazard slot, so that readers of a hot block write to no shared memory. A thread
// holds one such lease at a time.
class BlockLease {
 public:
  BlockLease() = default;
  BlockLease(const BlockLease&) = delete;
  BlockLease& operator=(const BlockLease&) = delete;
  ~BlockLease() { Reset(); }

  // False if the slot is empty.
  bool Borrow(const CacheSlot& slot) {
    Reset();
    if (slot.load(std::memory_order_relaxed) == nullptr) return false;
    borrowed_ = ThreadSlot::Current().Guard<HazardKind::kBlock>(slot);
    return borrowed_ != nullptr;
  }

  void Own(BlockRef block) {
    Reset();
    owned_ = std::move(block);
  }

  void Reset() {
    if (std::exchange(borrowed_, nullptr) != nullptr) {
      ThreadSlot::Current().Release(HazardKind::kBlock);
    }
    owned_.reset();
  }

  // Null when nothing is held.
  Block* block() const { return borrowed_ != nullptr ? borrowed_ : owned_.get(); }

  // From the cache.
  bool is_borrowed() const { return borrowed_ != nullptr; }

  // Turns the lease into a reference that can be kept.
  BlockRef Keep() {
    BlockRef kept = borrowed_ != nullptr ? borrowed_->Share() : std::move(owned_);
    Reset();
    return kept;
  }

 private:
  Block* borrowed_ = nullptr;
  BlockRef owned_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_CACHE_BLOCK_H_
