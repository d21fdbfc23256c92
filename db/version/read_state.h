// All that a read of one column family needs, which RocksDB calls a super version. Only the first
// memtable, the counts and the hints ever change.

#ifndef SIFTDB_DB_VERSION_READ_STATE_H_
#define SIFTDB_DB_VERSION_READ_STATE_H_

#include <algorithm>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "db/format/settings.h"
#include "db/version/dead_spans.h"
#include "db/version/merge_memo.h"
#include "db/version/version.h"
#include "memtable/memtable.h"
#include "siftdb/options.h"
#include "table/read/block_access.h"
#include "util/kv/entry.h"
#include "util/kv/range_tombstones.h"
#include "util/sync/counters.h"
#include "util/sync/hazard.h"

namespace siftdb::internal {

enum class FilterAnswer { kNegative, kTruePositive, kFalsePositive, kCount };

// A lane for each level.
using FilterCounters = Counters<FilterAnswer, kLevelCount>;

// What a family's readers count. Safe to share between threads, as is the next.
struct ReadCounts {
  FilterCounters filter_answers;
  ReadCounters events;
};

// What they leave for each other. It holds as long as history is only added to.
struct ReadHints {
  DeadSpans dead_spans;
  MergeMemo merge_memo;
};

struct ReadState : Guardable, std::enable_shared_from_this<ReadState> {
  // Newest first: the active one, then the immutable ones that wait for a flush.
  std::vector<std::shared_ptr<const Memtable>> memtables;
  std::shared_ptr<const Version> version;
  VersionNumber version_number{};
  Sequence flushed_sequence{};  // every later write is in the memtables
  std::shared_ptr<const FamilySettings> settings;
  std::shared_ptr<const std::string> family_name;
  std::shared_ptr<ReadCounts> counts;
  std::shared_ptr<ReadHints> hints;
  std::vector<UnflushedValueFile> unflushed_value_files;

  Memtables immutable() const { return Memtables(memtables).subspan(1); }
  const FamilyOptions& options() const { return settings->options; }

  // Of the newest write that is in the tables or in `some`, which are the oldest memtables.
  Sequence LastSequence(Memtables some = {}) const;

  // The newest range tombstone up to `limit` that covers `key`, or 0.
  Sequence CoveringTombstone(std::string_view key, Sequence limit) const {
    Sequence newest = version->range_tombstones().Newest(key, limit);
    for (const auto& memtable : memtables) {
      if (const auto tombstones = memtable->range_tombstones().Indexed())
        newest = std::max(newest, tombstones->Newest(key, limit));
    }
    return newest;
  }

  // Those of the tables, and of `some` memtables.
  RangeTombstones RangeTombstonesWith(Memtables some) const;

  // What the hints are held in proportion to.
  size_t MostDeadKeys() const;
  size_t MergeMemoLimitBytes() const;
  // Call before a state takes this one's place, with the arguments of `InstallVersion`.
  void CarryHintsOver(Sequence next_flushed, size_t flushed_memtables,
                      std::span<const KeyRange> ingested) const;

  // The same family with no data.
  std::shared_ptr<const ReadState> Emptied() const;
};

using ReadStates = std::map<FamilyId, std::shared_ptr<const ReadState>>;

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_READ_STATE_H_
