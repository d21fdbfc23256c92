// The block cache's slots for large values. A table has a slot for every block, but a value file
// has no index to put them in, so these are found by the value's checksum. Safe to share between
// threads, and a hit takes no lock.

#ifndef SIFTDB_UTIL_CACHE_VALUE_CACHE_H_
#define SIFTDB_UTIL_CACHE_VALUE_CACHE_H_

#include <atomic>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/base/thread_annotations.h"
#include "util/cache/block.h"
#include "util/cache/block_cache.h"
#include "util/kv/value_ref.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class ValueCache {
 public:
  // `cache` must outlive it.
  explicit ValueCache(BlockCache& cache);
  ~ValueCache();

  // That very key's value, which `lease` then holds. The thread may hold no other borrowed block.
  std::optional<std::string_view> Find(std::string_view key, const ValueRef& ref,
                                       BlockLease& lease) const;

  Admission AdmissionIn(ScanHistory& scan, const ValueRef& ref);
  bool Admits(const ValueRef& ref, Admission admission);
  // Once `Admits` has said so, for that `admission`.
  void Insert(std::string_view key, const ValueRef& ref, std::string_view value,
              Admission admission);

 private:
  struct Set;
  // Slots cannot move while readers look at them. So a crowded generation is followed by a larger
  // one, which takes all new values, and empties as its own are evicted.
  struct Generation;

  Generation& GrowBeyond(const Generation* crowded);

  BlockCache& cache_;
  Mutex growth_mutex_;
  std::unique_ptr<Generation> generations_ ABSL_GUARDED_BY(growth_mutex_);
  std::atomic<Generation*> newest_ = nullptr;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_CACHE_VALUE_CACHE_H_
