// All that a read of one family needs. Only the first memtable, the counts and the notes ever
// change.

#ifndef SIFTDB_DB_TREE_VIEW_H_
#define SIFTDB_DB_TREE_VIEW_H_

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "db/settings.h"
#include "db/tree/dead_spans.h"
#include "db/tree/merge_memo.h"
#include "db/tree/version.h"
#include "memtable/memtable.h"
#include "table/read/block_access.h"
#include "util/sync/counters.h"
#include "util/sync/hazard.h"

namespace siftdb::internal {

// What a family's readers count. Safe to share between threads, as is the next.
struct ReadCounts {
  FilterCounters filter_answers;
  ReadCounters events;
};

// What they leave for each other. It holds as long as history is only added to.
struct ReadNotes {
  DeadSpans dead_spans;
  MergeMemo merge_memo;
};

using Memtables = std::span<const std::shared_ptr<const Memtable>>;

struct View : Guardable, std::enable_shared_from_this<View> {
  // Newest first: the one being written, then the sealed ones that wait for a flush.
  std::vector<std::shared_ptr<const Memtable>> memtables;
  std::shared_ptr<const Version> version;
  Sequence flushed_sequence{};  // every later write is in the memtables
  std::shared_ptr<const FamilySettings> settings;
  std::shared_ptr<ReadCounts> counts;
  std::shared_ptr<ReadNotes> notes;

  Memtables sealed() const { return Memtables(memtables).subspan(1); }
  size_t sealed_count() const { return memtables.size() - 1; }
  const FamilyOptions& options() const { return settings->options; }

  // Of the newest write that is in the tables or in `some`, which are the oldest memtables.
  Sequence LastSequence(Memtables some) const;

  // The newest range deletion up to `limit` that covers `key`, or 0.
  Sequence HiddenBelow(std::string_view key, Sequence limit) const {
    Sequence newest = version->range_deletions().Newest(key, limit);
    for (const auto& memtable : memtables) {
      if (const auto deletions = memtable->range_deletions().Indexed())
        newest = std::max(newest, deletions->Newest(key, limit));
    }
    return newest;
  }

  // Those of the tables, and of `some` memtables.
  RangeDeletions RangeDeletionsWith(Memtables some) const;

  // The same family with no data.
  std::shared_ptr<const View> Emptied() const;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TREE_VIEW_H_
