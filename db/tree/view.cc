#include "db/tree/view.h"

#include <algorithm>

#include "siftdb/limits.h"

namespace siftdb::internal {

Sequence View::LastSequence(Memtables some) const {
  Sequence last = flushed_sequence;
  for (const auto& memtable : some) last = std::max(last, memtable->last_sequence());
  return last;
}

RangeDeletions View::RangeDeletionsWith(Memtables some) const {
  RangeDeletions all = version->range_deletions();
  for (const auto& memtable : some) {
    if (const auto deletions = memtable->range_deletions().Indexed()) all.Add(*deletions);
  }
  return all;
}

std::shared_ptr<const View> View::Emptied() const {
  auto empty = std::make_shared<View>();
  empty->memtables = {std::make_shared<Memtable>(kMinWriteBufferBytes)};
  empty->version = std::make_shared<Version>(Levels{});
  empty->settings = settings;
  empty->counts = std::make_shared<ReadCounts>();
  empty->notes = std::make_shared<ReadNotes>();
  return empty;
}

}  // namespace siftdb::internal
