// The block cache's slots for the values of one value file. A table has a slot for every block, but
// a value file has no index to put them in, so here only values that were read lately have one.
// Safe to share between threads.

#ifndef SIFTDB_DB_FILES_VALUE_CACHE_H_
#define SIFTDB_DB_FILES_VALUE_CACHE_H_

#include <cstddef>
#include <cstdint>

#include <string_view>
#include <tuple>

#include "absl/base/thread_annotations.h"
#include "absl/container/node_hash_map.h"
#include "util/base/hash.h"
#include "util/cache/block.h"
#include "util/cache/block_cache.h"
#include "util/kv/value_ref.h"
#include "util/sync/lock_order.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class ValueCache {
 public:
  // `cache` must outlive it.
  explicit ValueCache(BlockCache& cache) : cache_(cache) {}
  ValueCache(const ValueCache&) = delete;
  ValueCache& operator=(const ValueCache&) = delete;
  ~ValueCache();

  // True if the cache has that very key's value, which `lease` then holds. The thread may hold no
  // other borrowed block.
  bool Find(std::string_view key, const ValueRef& ref, BlockLease& lease);

  void Offer(std::string_view key, const ValueRef& ref, std::string_view value);

 private:
  // All that reading the file would check.
  using Name = std::tuple<ValueAddress, uint64_t, uint32_t, KeyHash>;
  static Name NameOf(std::string_view key, const ValueRef& ref) {
    return {ref.address, ref.checksum, ref.size_bytes, HashKey(key)};
  }

  // A reference's checksum is a hash of both the key and the value.
  struct HashOfName {
    size_t operator()(const Name& name) const { return std::get<uint64_t>(name); }
  };

  static constexpr size_t kSpareSlots = 128;

  BlockCache& cache_;
  Mutex mutex_{LockRank::kValueCache};
  absl::node_hash_map<Name, CacheSlot, HashOfName> slots_ ABSL_GUARDED_BY(mutex_);
  size_t prune_at_ ABSL_GUARDED_BY(mutex_) = kSpareSlots;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FILES_VALUE_CACHE_H_
