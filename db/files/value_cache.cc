#include "db/files/value_cache.h"

#include <algorithm>

namespace siftdb::internal {

ValueCache::~ValueCache() {
  for (auto& [name, slot] : slots_) cache_.Erase(slot);
}

bool ValueCache::Find(std::string_view key, const ValueRef& ref, BlockLease& lease) {
  const MutexLock lock(mutex_);
  const auto slot = slots_.find(NameOf(key, ref));
  return slot != slots_.end() && BlockCache::Find(slot->second, lease);
}

void ValueCache::Offer(std::string_view key, const ValueRef& ref, std::string_view value) {
  if (!cache_.Admits(ref.checksum, value.size())) return;
  const BlockRef copy = Block::Allocate(value.size());
  std::ranges::copy(value, copy->buffer().data());
  const MutexLock lock(mutex_);
  if (slots_.size() >= prune_at_) {
    absl::erase_if(slots_, [](const auto& each) { return each.second.load() == nullptr; });
    prune_at_ = 2 * slots_.size() + kSpareSlots;
  }
  cache_.Insert(slots_.try_emplace(NameOf(key, ref), nullptr).first->second, *copy,
                Admission::kAlways);
}

}  // namespace siftdb::internal
