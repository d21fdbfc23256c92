#include "siftdb/snapshot.h"

#include <memory>
#include <utility>

#include "db/read/snapshot_pin.h"

namespace siftdb {

Snapshot::Snapshot() = default;
Snapshot::Snapshot(std::unique_ptr<internal::SnapshotPin> pin) : pin_(std::move(pin)) {}
Snapshot::Snapshot(Snapshot&&) noexcept = default;
Snapshot& Snapshot::operator=(Snapshot&&) noexcept = default;
Snapshot::~Snapshot() = default;

SequenceNumber Snapshot::sequence() const {
  return internal::Public(pin_ != nullptr ? pin_->point().sequence : internal::Sequence{});
}

}  // namespace siftdb
