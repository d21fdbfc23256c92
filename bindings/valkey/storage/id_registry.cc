#include "bindings/valkey/storage/id_registry.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace siftdb::valkey {

CollectionId IdRegistry::Allocate() {
  const std::lock_guard lock(mutex_);
  return *used_.insert(used_.end(), CollectionId{++last_});
}

void IdRegistry::Reserve(CollectionId id) {
  const std::lock_guard lock(mutex_);
  used_.insert(id);
  last_ = std::max(last_, static_cast<uint64_t>(id));
}

void IdRegistry::Release(CollectionId id) {
  const std::lock_guard lock(mutex_);
  if (used_.erase(id) > 0) released_.push_back({id, id});
}

size_t IdRegistry::ReleaseAllBut(const std::vector<CollectionId>& kept) {
  const std::lock_guard lock(mutex_);
  return absl::erase_if(used_, [&](CollectionId id) {
    if (std::ranges::binary_search(kept, id)) return false;
    released_.push_back({id, id});
    return true;
  });
}

std::vector<IdRange> IdRegistry::TakeReleased() {
  const std::lock_guard lock(mutex_);
  return std::exchange(released_, {});
}

std::vector<IdRange> IdRegistry::Join(std::vector<IdRange> released) const {
  std::ranges::sort(released, {}, &IdRange::first);
  std::vector<IdRange> ranges;
  CollectionId next_used{};
  for (const IdRange ids : released) {
    if (ids.first < next_used) {
      ranges.back().last = std::max(ranges.back().last, ids.last);
      continue;
    }
    ranges.push_back(ids);
    const std::lock_guard brief_lock(mutex_);
    const auto next = used_.upper_bound(ids.last);
    next_used = next != used_.end() ? *next : CollectionId{last_ + 1};
  }
  return ranges;
}

IdRange IdRegistry::Widen(IdRange released) const {
  const auto number = [](auto place) { return static_cast<uint64_t>(*place); };
  const std::lock_guard lock(mutex_);
  const auto next = used_.upper_bound(released.last);
  return {CollectionId{next != used_.begin() ? number(std::prev(next)) + 1 : 0},
          CollectionId{next != used_.end() ? number(next) - 1 : last_}};
}

size_t IdRegistry::used_count() const {
  const std::lock_guard lock(mutex_);
  return used_.size();
}

}  // namespace siftdb::valkey
