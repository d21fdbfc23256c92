#include "util/memory/spare_pages.h"

#include <cassert>
#include <utility>

namespace siftdb::internal {

AlignedBuffer SparePages::Take(size_t size_bytes) {
  assert(Lends(size_bytes));
  const MutexLock lock(mutex_);
  auto& [chunks, lent, taken] = ClassOf(size_bytes);
  ++taken;
  // Room for all that may come back, since `Give` is called by destructors.
  if (chunks.capacity() <= lent + chunks.size()) chunks.reserve(2 * chunks.capacity() + 1);
  AlignedBuffer chunk = chunks.empty() ? AlignedBuffer(size_bytes) : std::move(chunks.back());
  if (!chunks.empty()) chunks.pop_back();
  ++lent;
  SetIdle(chunk.span(), false);
  return chunk;
}

void SparePages::Give(std::vector<AlignedBuffer> chunks) {
  if (fork_.in_child()) return;  // a thread of the parent may have held the lock
  const MutexLock lock(mutex_);
  for (AlignedBuffer& chunk : chunks) {
    SizeClass& its_class = ClassOf(chunk.size());
    --its_class.lent;
    SetIdle(chunk.span(), true);
    if (keeps_) its_class.chunks.push_back(std::move(chunk));
  }
}

void SparePages::Release(Keep keep) {
  std::vector<AlignedBuffer> released;  // outlives the lock
  const MutexLock lock(mutex_);
  keeps_ &= keep != Keep::kNoneEver;
  for (auto& [chunks, lent, taken] : classes_) {
    const size_t kept = keep == Keep::kAsManyAsTaken ? taken : 0;
    taken = 0;
    for (; chunks.size() > kept; chunks.pop_back()) released.push_back(std::move(chunks.back()));
  }
}

size_t SparePages::size_bytes() const {
  const MutexLock lock(mutex_);
  size_t total = 0;
  for (const SizeClass& each : classes_) {
    if (!each.chunks.empty()) total += each.chunks.size() * each.chunks.front().size();
  }
  return total;
}

}  // namespace siftdb::internal
