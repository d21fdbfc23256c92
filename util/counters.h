// Event counts that many threads add to without sharing a cache line or taking a bus lock.

#ifndef SIFTDB_UTIL_COUNTERS_H_
#define SIFTDB_UTIL_COUNTERS_H_

#include <array>
#include <atomic>
#include <cstdint>

#include "util/aligned_buffer.h"
#include "util/hazard.h"

namespace siftdb::internal {

// `Event` is an enum that counts from zero and ends with `kCount`.
template <typename Event>
class Counters {
 public:
  void Add(Event event, uint64_t amount = 1) { Add(ThreadSlot::Current(), event, amount); }

  // For a caller that has its thread's slot at hand.
  void Add(const ThreadSlot& slot, Event event, uint64_t amount) {
    const uint32_t thread = slot.index();
    if (thread < kOwnedShards) [[likely]] {
      std::atomic<uint64_t>& count = shards_[thread].counts[static_cast<size_t>(event)];
      count.store(count.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
    } else {
      shards_[kOwnedShards + thread % kSharedShards].counts[static_cast<size_t>(event)].fetch_add(
          amount, std::memory_order_relaxed);
    }
  }

  uint64_t Total(Event event) const {
    uint64_t total = 0;
    for (const Shard& shard : shards_) {
      total += shard.counts[static_cast<size_t>(event)].load(std::memory_order_relaxed);
    }
    return total;
  }

 private:
  static constexpr uint32_t kOwnedShards = 64;
  static constexpr uint32_t kSharedShards = 16;

  struct alignas(kCacheLineBytes) Shard {
    std::array<std::atomic<uint64_t>, static_cast<size_t>(Event::kCount)> counts = {};
  };

  std::array<Shard, kOwnedShards + kSharedShards> shards_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_COUNTERS_H_
