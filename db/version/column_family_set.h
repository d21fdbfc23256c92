// A database's column families, and which of their memtables are not yet flushed. Safe to share
// between threads.

#ifndef SIFTDB_DB_VERSION_COLUMN_FAMILY_SET_H_
#define SIFTDB_DB_VERSION_COLUMN_FAMILY_SET_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "db/version/column_family.h"
#include "db/version/read_state.h"
#include "memtable/memtable.h"
#include "siftdb/stats.h"
#include "util/kv/entry.h"
#include "util/sync/lock_order.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

// Adds what has been counted for a family since it was opened.
void AddCounts(const ColumnFamily& family, Stats& stats);

class ColumnFamilySet {
 public:
  // By id, so the default one first. Any of them may be closed at any moment.
  ColumnFamilies all() const;
  // Null if there is none.
  std::shared_ptr<ColumnFamily> Find(std::string_view name) const;
  std::shared_ptr<ColumnFamily> Find(FamilyId id) const;
  bool Holds(const ColumnFamily& family) const;

  // The counts of every family that it has had.
  Stats Counts() const;

  // Also of removed families that some handle still has.
  void ReleaseOldStates() const;

  // For the catalog.
  void Add(std::shared_ptr<ColumnFamily> family);
  void Remove(const ColumnFamily& family);

  // A memtable is known here by its first sequence number, from before that is visible until the
  // catalog has put it in a table or dropped its family.
  void AddUnflushed(Sequence first, ColumnFamily& family);
  void NoteImmutable(const Memtable& memtable);
  void RemoveUnflushed(Memtables memtables);
  uint64_t immutable_bytes() const { return immutable_bytes_; }
  // How many there are, and what their families' write buffers come to.
  std::pair<size_t, uint64_t> UnflushedBuffers() const;
  // The first write that is only in the logs and in some other memtable than those.
  Sequence FirstUnflushed(const std::set<Sequence>& except) const;
  // The families with such a memtable that began no later than `through`, once for each.
  ColumnFamilies WithUnflushed(Sequence through = kMaxSequence) const;

 private:
  struct Unflushed {
    FamilyId family;
    uint64_t buffer_bytes;
    uint64_t immutable_bytes = 0;
  };

  std::atomic<uint64_t> immutable_bytes_ = 0;
  mutable Mutex mutex_{LockRank::kFamilySet};
  std::map<FamilyId, std::shared_ptr<ColumnFamily>> by_id_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string_view, FamilyId> by_name_ ABSL_GUARDED_BY(mutex_);
  std::map<Sequence, Unflushed> unflushed_ ABSL_GUARDED_BY(mutex_);
  uint64_t buffer_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  mutable std::vector<std::weak_ptr<ColumnFamily>> removed_ ABSL_GUARDED_BY(mutex_);
  Stats removed_counts_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_COLUMN_FAMILY_SET_H_
