// A fixed moment of a database, to read through `ReadOptions::snapshot`.
//
// Compactions keep the values that a snapshot can see until it is destroyed. Any number of threads
// may read through one snapshot, and one that outlives its database is safe to destroy.

#ifndef SIFTDB_SNAPSHOT_H_
#define SIFTDB_SNAPSHOT_H_

#include <memory>

#include "siftdb/export.h"
#include "siftdb/sequence_number.h"

namespace siftdb {

namespace internal {
class SnapshotPin;
}

class SIFTDB_EXPORT Snapshot {
 public:
  // Empty, like one that was moved from. Reading through it is `InvalidArgument`.
  Snapshot();
  Snapshot(Snapshot&&) noexcept;
  Snapshot& operator=(Snapshot&&) noexcept;
  ~Snapshot();

  // Of the last commit that it sees; 0 if it is empty.
  SequenceNumber sequence() const;

 private:
  friend class DB;
  friend class internal::SnapshotPin;

  explicit Snapshot(std::unique_ptr<internal::SnapshotPin> pin);

  std::unique_ptr<internal::SnapshotPin> pin_;
};

}  // namespace siftdb

#endif  // SIFTDB_SNAPSHOT_H_
