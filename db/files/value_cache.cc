#include "db/files/value_cache.h"

#include <algorithm>

namespace siftdb::internal {

ValueCache::~ValueCache() {
  for (auto& [name, slot] : slots_) cache_.Erase(slot);
}

BlockRef ValueCache::Find(std::string_view key, const ValueRef& ref) {
  const MutexLock lock(mutex_);
  const auto slot = slots_.find(NameOf(key, ref));
  BlockLease lease;
  return slot != slots_.end() && BlockCache::Find(slot->second, lease) ? lease.Keep() : nullptr;
}

void ValueCache::Offer(std::string_view key, const ValueRef& ref, std::string_view value) {
  const MutexLock lock(mutex_);
  if (slots_.size() >= prune_at_) {
    std::erase_if(slots_, [](const auto& each) { return each.second.load() == nullptr; });
    prune_at_ = 2 * slots_.size() + kSpareSlots;
  }
  const auto [slot, is_first_request] = slots_.try_emplace(NameOf(key, ref), nullptr);
  if (is_first_request) return;
  const BlockRef copy = Block::Allocate(value.size());
  std::ranges::copy(value, copy->buffer().data());
  cache_.Insert(slot->second, *copy);
}

}  // namespace siftdb::internal
