#include "util/cache/value_cache.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "util/base/hash.h"
#include "util/base/prefetch.h"

namespace siftdb::internal {
namespace {

// Stands before the value in its block. It is what reading the file would check.
struct Label {
  uint64_t checksum;
  KeyHash key;
};

// As many as fit in a cache line, with their tags.
constexpr size_t kWays = kCacheLineBytes / (sizeof(CacheSlot) + 1);

// The processor finds the rest of a value by itself once the copy is under way.
constexpr size_t kMaxPrefetchedBytes = 2048;

uint8_t TagOf(const ValueRef& ref) { return ref.checksum >> 56; }

}  // namespace

// The slots that a value may be in. A tag is only a hint of what its slot has.
struct alignas(kCacheLineBytes) ValueCache::Set {
  std::array<CacheSlot, kWays> slots = {};
  std::array<std::atomic<uint8_t>, kWays> tags = {};

  // `kWays` if there is none.
  size_t FirstEmptyWay() const {
    return std::ranges::find_if(slots, [](const CacheSlot& slot) { return slot == nullptr; }) -
           slots.begin();
  }
};

struct ValueCache::Generation {
  static constexpr size_t kFirstSetCount = 256;

  explicit Generation(std::unique_ptr<Generation> before)
      : sets(before == nullptr ? kFirstSetCount : 4 * before->sets.size()),
        older(std::move(before)) {}

  Set& SetOf(uint64_t checksum) { return sets[checksum & (sets.size() - 1)]; }

  // Whether over half of the slots are filled, going by a sample.
  bool IsCrowded(uint64_t seed) {
    constexpr size_t kSampledSets = 16;
    size_t filled = 0;
    for (size_t i = 1; i <= kSampledSets; ++i) {
      for (const CacheSlot& slot : SetOf(seed + i).slots) filled += slot != nullptr ? 1 : 0;
    }
    return filled > kSampledSets * kWays / 2;
  }

  std::vector<Set> sets;
  const std::unique_ptr<Generation> older;
};

ValueCache::ValueCache(BlockCache& cache) : cache_(cache) {}

ValueCache::~ValueCache() {
  for (Generation* each = newest_; each != nullptr; each = each->older.get()) {
    for (Set& set : each->sets) {
      for (CacheSlot& slot : set.slots) cache_.Erase(slot);
    }
  }
}

std::optional<std::string_view> ValueCache::Find(std::string_view key, const ValueRef& ref,
                                                 BlockLease& lease) const {
  for (Generation* each = newest_; each != nullptr; each = each->older.get()) {
    const Set& set = each->SetOf(ref.checksum);
    for (size_t way = 0; way < kWays; ++way) {
      if (set.tags[way] != TagOf(ref)) continue;
      BlockCache::Prefetch(set.slots[way], std::min<size_t>(ref.size_bytes, kMaxPrefetchedBytes));
      if (!BlockCache::Find(set.slots[way], lease)) continue;
      const Label label = {ref.checksum, HashKey(key)};
      const std::string_view bytes = lease.block()->bytes();
      if (bytes.size() == sizeof label + ref.size_bytes &&
          std::memcmp(bytes.data(), &label, sizeof label) == 0)
        return bytes.substr(sizeof label);
      lease.Reset();
    }
  }
  return std::nullopt;
}

Admission ValueCache::AdmissionIn(ScanHistory& scan, const ValueRef& ref) {
  return cache_.AdmissionIn(scan, ref.checksum, sizeof(Label) + ref.size_bytes);
}

bool ValueCache::Admits(const ValueRef& ref, Admission admission) {
  return cache_.Admits(ref.checksum, sizeof(Label) + ref.size_bytes, admission);
}

void ValueCache::Insert(std::string_view key, const ValueRef& ref, std::string_view value,
                        Admission admission) {
  const Label label = {ref.checksum, HashKey(key)};
  const BlockRef copy = Block::Allocate(sizeof label + value.size());
  std::memcpy(copy->buffer().data(), &label, sizeof label);
  std::ranges::copy(value, copy->buffer().data() + sizeof label);

  Generation* generation = newest_;
  if (generation == nullptr || (generation->SetOf(ref.checksum).FirstEmptyWay() == kWays &&
                                generation->IsCrowded(ref.checksum)))
    generation = &GrowBeyond(generation);
  Set& set = generation->SetOf(ref.checksum);
  size_t way = set.FirstEmptyWay();
  if (way == kWays) cache_.Erase(set.slots[way = TagOf(ref) % kWays]);
  set.tags[way] = TagOf(ref);
  cache_.Insert(set.slots[way], *copy,
                NeedsRoom(admission) ? Admission::kOnlyIfRoom : Admission::kAlways);
}

ValueCache::Generation& ValueCache::GrowBeyond(const Generation* crowded) {
  const MutexLock lock(growth_mutex_);
  if (generations_.get() == crowded) {
    generations_ = std::make_unique<Generation>(std::move(generations_));
    newest_ = generations_.get();
  }
  return *generations_;
}

}  // namespace siftdb::internal
