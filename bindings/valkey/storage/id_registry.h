// Which collection ids are in use, and which have data that is waiting to be deleted. Any thread
// may make any call, since the server also frees values in the background.

#ifndef SIFTDB_BINDINGS_VALKEY_STORAGE_ID_REGISTRY_H_
#define SIFTDB_BINDINGS_VALKEY_STORAGE_ID_REGISTRY_H_

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "absl/container/btree_set.h"
#include "bindings/valkey/storage/layout.h"

namespace siftdb::valkey {

// Both ends are included.
struct IdRange {
  CollectionId first;
  CollectionId last;
};

class IdRegistry {
 public:
  CollectionId Allocate();
  // For an id of an earlier run. Only ids above it are allocated from then on.
  void Reserve(CollectionId id);
  void Release(CollectionId id);
  // Returns how many it released. `kept` is sorted.
  size_t ReleaseAllBut(const std::vector<CollectionId>& kept);

  // Those released since the last call, each as a range of its own.
  std::vector<IdRange> TakeReleased();
  // Ranges of released ids, in order, as the fewest that hold no id in use. So a `FLUSHALL` of a
  // million keys can be one deletion.
  std::vector<IdRange> Join(std::vector<IdRange> released) const;
  // Out to the nearest ids in use. What lies between is dead, and may be all that keeps a table.
  IdRange Widen(IdRange released) const;

  size_t used_count() const;

 private:
  mutable std::mutex mutex_;
  uint64_t last_ = 0;
  absl::btree_set<CollectionId> used_;
  std::vector<IdRange> released_;
};

}  // namespace siftdb::valkey

#endif  // SIFTDB_BINDINGS_VALKEY_STORAGE_ID_REGISTRY_H_
