#include "db/version/read_state.h"

#include "siftdb/limits.h"

namespace siftdb::internal {

Sequence ReadState::LastSequence(Memtables some) const {
  // On a full disk, range tombstones reach their table ahead of the memtables.
  Sequence last = std::max(flushed_sequence, version->range_tombstone_table().newest());
  for (const auto& memtable : some) last = std::max(last, memtable->last_sequence());
  return last;
}

RangeTombstones ReadState::RangeTombstonesWith(Memtables some) const {
  RangeTombstones all = version->range_tombstones();
  for (const auto& memtable : some) {
    if (const auto tombstones = memtable->range_tombstones().Indexed()) all.Add(*tombstones);
  }
  return all;
}

std::shared_ptr<const ReadState> ReadState::Emptied() const {
  auto empty = std::make_shared<ReadState>(*this);
  empty->memtables = {std::make_shared<Memtable>(kMinWriteBufferBytes)};
  empty->version = std::make_shared<Version>();
  empty->flushed_sequence = {};
  empty->hints = std::make_shared<ReadHints>();
  return empty;
}

}  // namespace siftdb::internal
