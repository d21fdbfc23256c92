#include "util/cache/block_cache.h"

#include <algorithm>
#include <bit>
#include <random>

#include "util/base/hash.h"
#include "util/memory/heap_trim.h"

namespace siftdb::internal {
namespace {

constexpr size_t kMinShardBytes = size_t{4} << 20;
constexpr size_t kMaxShards = 16;
constexpr size_t kOverheadBytes = 24;  // in the allocator and in the ring
// Remembers about a quarter as many refused blocks as the cache holds.
constexpr size_t kBytesPerRefusal = size_t{16} << 10;

// Below this, a cache gains too little from a huge page to take one.
constexpr size_t kMinBytesForFrames = size_t{8} << 20;

uint64_t Mix(const CacheSlot& slot) {
  return reinterpret_cast<uintptr_t>(&slot) * 0x9e3779b97f4a7c15;
}

}  // namespace

BlockCache::BlockCache(size_t capacity_bytes, Admission when_full, CacheMemory memory)
    : when_full_(when_full),
      frames_(memory == CacheMemory::kHugePages ? std::make_shared<FramePool>() : nullptr),
      shards_(std::bit_floor(std::clamp<size_t>(capacity_bytes / kMinShardBytes, 1, kMaxShards))),
      shard_capacity_bytes_(capacity_bytes / shards_.size()),
      refused_(std::clamp<size_t>(capacity_bytes / kBytesPerRefusal, 64, size_t{1} << 18)) {}

void BlockCache::Resize(size_t capacity_bytes) {
  const size_t each = capacity_bytes / shards_.size();
  shard_capacity_bytes_ = each;
  for (Shard& shard : shards_) {
    const MutexLock lock(shard.mutex);
    while (shard.used_bytes > each) EvictOne(shard);
  }
}

size_t BlockCache::Charge(size_t size_bytes, bool in_frame) {
  return in_frame ? FramePool::kFrameBytes : sizeof(Block) + size_bytes + kOverheadBytes;
}

// A block that nearly fills a frame moves into one.
bool BlockCache::TakesFrame(size_t size_bytes, const Shard& shard) const {
  const size_t size = sizeof(Block) + size_bytes;
  return frames_ != nullptr && size <= FramePool::kFrameBytes &&
         size >= FramePool::kFrameBytes / 8 * 7 &&
         shard.used_bytes * shards_.size() >= kMinBytesForFrames;
}

BlockRef BlockCache::CopyToFrame(const Block& block) {
  BlockRef copy(new (frames_->Take()) Block(block.bytes().size(), HeapId::kSharedPool));
  std::ranges::copy(block.bytes(), copy->buffer().data());
  return copy;
}

BlockCache::Shard& BlockCache::ShardOf(uint64_t hash) {
  return shards_[(hash >> 48) & (shards_.size() - 1)];
}

bool BlockCache::WasRequestedLately(uint64_t hash, size_t size_bytes) {
  const size_t pair = 2 * ((hash >> 32) * (refused_.size() / 2) >> 32);
  const auto tag = static_cast<uint16_t>(hash >> 16 | 1);
  if (refused_[pair].load(std::memory_order_relaxed) == tag ||
      refused_[pair + 1].load(std::memory_order_relaxed) == tag)
    return true;
  // By chance, or blocks that are read in turn could displace each other every time.
  thread_local std::minstd_rand random;
  const size_t place = pair + random() % 2;
  refused_[place].store(tag, std::memory_order_relaxed);
  // A large value displaces as many as blocks of its size would. Otherwise far more bytes would be
  // remembered than the cache can hold.
  const size_t end = std::min(place + size_bytes / FramePool::kFrameBytes, refused_.size());
  for (size_t next = place + 1; next < end; ++next)
    refused_[next].store(0, std::memory_order_relaxed);
  return false;
}

bool BlockCache::Admits(uint64_t hash, size_t size_bytes, Admission admission) {
  if (admission == Admission::kNever) return false;
  const Shard& shard = ShardOf(hash);
  const size_t charge = Charge(size_bytes, TakesFrame(size_bytes, shard));
  if (charge > shard_capacity_bytes_) return false;
  const bool full = shard.used_bytes + charge > shard_capacity_bytes_;
  if (full && admission == Admission::kWhileThereIsRoom) admission = when_full_;
  if (full && NeedsRoom(admission)) return false;
  return admission < Admission::kOnSecondRequest || WasRequestedLately(hash, charge);
}

// A long scan has more blocks than are remembered, so a sample of them speaks for those between.
Admission BlockCache::AdmissionIn(ScanHistory& scan, uint64_t hash, size_t size_bytes) {
  constexpr uint64_t kLongScanBytes = uint64_t{4} << 20;
  constexpr uint64_t kBlocksPerSample = 32;
  scan.missed_bytes += size_bytes;
  // Hits count, or each repeat would evict for as many bytes again.
  if (scan.hit_bytes + scan.missed_bytes < kLongScanBytes) return Admission::kOnSecondRequest;
  if (scan.missed_bytes < kLongScanBytes) return Admission::kOnSecondRequestIfRoom;
  // Hashed again, or the sampled slots would crowd into a few of the places that remember them.
  if (XXH3_64bits(&hash, sizeof hash) % kBlocksPerSample == 0)
    scan.is_repeat = Admits(hash, size_bytes, Admission::kOnSecondRequestIfRoom);
  return scan.is_repeat ? Admission::kOnlyIfRoom : Admission::kNever;
}

Admission BlockCache::AdmissionIn(ScanHistory& scan, const CacheSlot& slot, const Block& block) {
  return AdmissionIn(scan, Mix(slot), block.bytes().size());
}

void BlockCache::Insert(CacheSlot& slot, Block& block, Admission admission) {
  if (!Admits(Mix(slot), block.bytes().size(), admission)) return;
  Shard& shard = ShardOf(Mix(slot));
  BlockRef kept = TakesFrame(block.bytes().size(), shard) ? CopyToFrame(block) : block.Share();
  const size_t charge = Charge(*kept);
  {
    const MutexLock lock(shard.mutex);
    const size_t capacity = shard_capacity_bytes_;
    if (slot.load(std::memory_order_relaxed) != nullptr || charge > capacity) return;
    while (shard.used_bytes + charge > capacity) EvictOne(shard);
    Add(shard, slot, std::move(kept));
  }
  TrimHeapIfBloated();
}

// A reader does this, since there may be no background thread.
void BlockCache::TrimHeapIfBloated() {
  constexpr size_t kLeastBytesWorthATrim = size_t{4} << 20;
  const size_t capacity = shard_capacity_bytes_ * shards_.size();
  const size_t excess = std::max(footprint_.bytes(), capacity) - capacity;
  if (excess > std::max(capacity / 4, kLeastBytesWorthATrim) && TryTrimHeap())
    footprint_.NoteTrimmed();
}

void BlockCache::Erase(CacheSlot& slot) {
  if (slot.load() == nullptr) return;
  Shard& shard = ShardOf(Mix(slot));
  const MutexLock lock(shard.mutex);
  if (Block* block = slot.load(); block != nullptr) Evict(shard, *block);
}

size_t BlockCache::used_bytes() const {
  size_t total = 0;
  for (const Shard& shard : shards_) total += shard.used_bytes;
  return total;
}

void BlockCache::Add(Shard& shard, CacheSlot& slot, BlockRef reference) {
  Block& block = *reference;
  block.place_ = shard.ring.size();
  shard.ring.push_back(&block);
  block.slot_ = &slot;
  shard.used_bytes += Charge(block);
  footprint_.NoteAllocated(block.heap_, Charge(block));
  slot.store(reference.release(), std::memory_order_release);
}

void BlockCache::Evict(Shard& shard, Block& block) {
  shard.ring.back()->place_ = block.place_;
  shard.ring[block.place_] = shard.ring.back();
  shard.ring.pop_back();
  shard.used_bytes -= Charge(block);
  footprint_.NoteFreed(block.heap_, Charge(block));
  shard.evicted.emplace_back(block.slot_->exchange(nullptr));
  std::erase_if(shard.evicted, [](const BlockRef& candidate) {
    return !ThreadSlot::IsGuarded(HazardKind::kBlock, candidate.get());
  });
}

void BlockCache::EvictOne(Shard& shard) {
  constexpr size_t kLookAhead = 4;
  size_t& hand = shard.hand;
  // Readers can mark blocks as fast as the hand clears them, so it stops after one sweep.
  for (size_t left = shard.ring.size();; --left) {
    if (hand >= shard.ring.size()) hand = 0;
    if (hand + kLookAhead < shard.ring.size()) PrefetchLine(shard.ring[hand + kLookAhead]);
    // The newest block takes the victim's place, just behind the hand, and so has a whole sweep in
    // which to be used.
    Block& block = *shard.ring[hand++];
    if (left == 1 || !block.used_.load(std::memory_order_relaxed)) return Evict(shard, block);
    block.used_.store(false, std::memory_order_relaxed);
  }
}

}  // namespace siftdb::internal
