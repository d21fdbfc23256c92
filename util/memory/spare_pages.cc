#include "util/memory/spare_pages.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace siftdb::internal {

AlignedBuffer SparePages::Take() {
  const MutexLock lock(mutex_);
  ++taken_;
  // Room for all that may come back, since `Give` is called by destructors.
  if (pages_.capacity() <= lent_ + pages_.size()) pages_.reserve(2 * pages_.capacity() + 1);
  AlignedBuffer page = pages_.empty() ? AlignedBuffer(kHugePageBytes) : std::move(pages_.back());
  if (!pages_.empty()) pages_.pop_back();
  ++lent_;
  return page;
}

void SparePages::Give(std::vector<AlignedBuffer> pages) {
  if (fork_.in_child()) return;  // a thread of the parent may have held the lock
  const MutexLock lock(mutex_);
  lent_ -= pages.size();
  if (keeps_) std::ranges::move(pages, std::back_inserter(pages_));
}

void SparePages::Release(Keep keep) {
  std::vector<AlignedBuffer> released;  // outlives the lock
  const MutexLock lock(mutex_);
  const size_t kept = keep == Keep::kAsManyAsTaken ? taken_ : 0;
  taken_ = 0;
  keeps_ &= keep != Keep::kNoneEver;
  for (; pages_.size() > kept; pages_.pop_back()) released.push_back(std::move(pages_.back()));
}

size_t SparePages::size_bytes() const {
  const MutexLock lock(mutex_);
  return pages_.size() * kHugePageBytes;
}

}  // namespace siftdb::internal
