// What a `Snapshot` is made of: a place in the snapshot list. Immutable.

#ifndef SIFTDB_DB_READ_SNAPSHOT_PIN_H_
#define SIFTDB_DB_READ_SNAPSHOT_PIN_H_

#include <memory>
#include <optional>
#include <utility>

#include "db/state/snapshot_list.h"
#include "db/version/read_state.h"
#include "siftdb/snapshot.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

class SnapshotPin {
 public:
  explicit SnapshotPin(std::shared_ptr<SnapshotList> list)
      : list_(std::move(list)), point_(list_->Acquire()) {}

  // A read-only database has no say in what compactions keep, so it passes the read states
  // themselves.
  SnapshotPin(std::shared_ptr<SnapshotList> list, ReadStates states, ReadPoint point)
      : list_(std::move(list)), states_(std::move(states)), point_(point) {}

  SnapshotPin(const SnapshotPin&) = delete;
  SnapshotPin& operator=(const SnapshotPin&) = delete;

  ~SnapshotPin() {
    if (!states_.has_value()) list_->Release(point_);
  }

  // Null if the snapshot is empty, or of another list.
  static const SnapshotPin* Of(const Snapshot& snapshot, const SnapshotList& list) {
    const SnapshotPin* const pin = snapshot.pin_.get();
    return pin != nullptr && pin->list_.get() == &list ? pin : nullptr;
  }

  ReadPoint point() const { return point_; }
  const std::optional<ReadStates>& states() const { return states_; }

 private:
  const std::shared_ptr<SnapshotList> list_;
  const std::optional<ReadStates> states_;
  const ReadPoint point_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_SNAPSHOT_PIN_H_
