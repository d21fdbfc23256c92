#include "util/memory/arena.h"

#include <algorithm>
#include <bit>

namespace siftdb::internal {

Arena::~Arena() {
  if (!borrowed_.empty()) spare_->Give(std::move(borrowed_));
}

void Arena::Grow(size_t least_bytes) {
  constexpr size_t kLeastPieceBytes = 512;
  least_bytes = std::max(least_bytes, kLeastPieceBytes);
  // Doubling keeps a small arena small, and soon reaches whole huge pages.
  const size_t size = std::clamp(std::bit_floor(reserved_bytes()), std::bit_ceil(2 * least_bytes),
                                 max_chunk_bytes_);
  low_ = NewChunk(size);
  high_ = low_ + size;
}

char* Arena::AllocateAlone(size_t size_bytes) {
  CountUse(size_bytes);
  return NewChunk(size_bytes);
}

char* Arena::NewChunk(size_t size_bytes) {
  reserved_bytes_.store(reserved_bytes() + size_bytes, std::memory_order_relaxed);
  if (spare_ != nullptr && SparePages::Lends(size_bytes))
    return borrowed_.emplace_back(spare_->Take(size_bytes)).data();
  return chunks_.emplace_back(size_bytes).data();
}

}  // namespace siftdb::internal
