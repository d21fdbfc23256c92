// Memory that is handed out in pieces and freed all at once. It grows as it is used.
//
// One thread at a time allocates; any thread may ask for the sizes.

#ifndef SIFTDB_UTIL_MEMORY_ARENA_H_
#define SIFTDB_UTIL_MEMORY_ARENA_H_

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "util/memory/aligned_buffer.h"
#include "util/memory/spare_pages.h"

namespace siftdb::internal {

class Arena {
 public:
  // Chunks stay small beside `expected_bytes`, since the unused end of one is lost.
  // Those that `spare` lends come from it and go back there, unless it is null.
  explicit Arena(size_t expected_bytes = 32 * kHugePageBytes,
                 std::shared_ptr<SparePages> spare = nullptr)
      : max_chunk_bytes_(
            std::clamp(std::bit_floor(expected_bytes / 16), 2 * kSmallPieceBytes, kHugePageBytes)),
        spare_(std::move(spare)) {}
  ~Arena();

  // Unaligned.
  char* Allocate(size_t size_bytes) {
    if (size_bytes > free_bytes()) [[unlikely]] {
      if (size_bytes > std::max(kSmallPieceBytes, max_chunk_bytes_ / 16))
        return AllocateAlone(size_bytes);
      Grow(size_bytes);
    }
    CountUse(size_bytes);
    PrefetchAhead(low_, size_bytes);
    low_ += size_bytes;
    return low_ - size_bytes;
  }

  // `T` is never destroyed. These come from the chunk's other end, which stays aligned.
  template <typename T>
  T* New() {
    static_assert(alignof(T) == kCacheLineBytes);
    static_assert(sizeof(T) <= kSmallPieceBytes);
    if (sizeof(T) > free_bytes()) Grow(sizeof(T));
    CountUse(sizeof(T));
    high_ -= sizeof(T);
    return new (high_) T;
  }

  size_t used_bytes() const { return used_bytes_.load(std::memory_order_relaxed); }
  size_t reserved_bytes() const { return reserved_bytes_.load(std::memory_order_relaxed); }

 private:
  // Such a piece shares a chunk of any size.
  static constexpr size_t kSmallPieceBytes = size_t{16} << 10;

  size_t free_bytes() const { return high_ - low_; }
  void CountUse(size_t size) { used_bytes_.store(used_bytes() + size, std::memory_order_relaxed); }
  void Grow(size_t least_bytes);
  char* AllocateAlone(size_t size_bytes);
  char* NewChunk(size_t size_bytes);

  const size_t max_chunk_bytes_;
  const std::shared_ptr<SparePages> spare_;
  char* low_ = nullptr;
  char* high_ = nullptr;
  std::vector<AlignedBuffer> chunks_;
  std::vector<AlignedBuffer> borrowed_;  // from `spare_`
  std::atomic<size_t> used_bytes_ = 0;
  std::atomic<size_t> reserved_bytes_ = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_MEMORY_ARENA_H_
