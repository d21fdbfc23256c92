// Decides which entries of a key survive a flush or a compaction.
//
// The snapshots cut history into spans, and a reader sees only the newest entry of a span:
//
//   entries     9  8 | 6  5 | 2  1        with snapshots at 7 and 3,
//   survivors   9    | 6    | 2           and 2 only if it still hides or says something

#ifndef SIFTDB_DB_COMPACTION_RETENTION_H_
#define SIFTDB_DB_COMPACTION_RETENTION_H_

#include <algorithm>
#include <span>
#include <string_view>

#include "db/tree/version.h"
#include "util/entry.h"

namespace siftdb::internal {

class Retention {
 public:
  // `snapshots` ascend. `older` holds every table that may have older entries than the inputs do.
  Retention(std::span<const Sequence> snapshots, const Version& older)
      : snapshots_(snapshots), older_(older) {}

  // Calls `keep` with each survivor, newest first. `source` has a `key` and a `ForEachEntry`.
  template <typename Source, typename Keep>
  void Select(const Source& source, Keep keep) const {
    size_t newer_span = snapshots_.size() + 1;
    source.ForEachEntry([&](Entry entry) {
      const size_t span = std::ranges::lower_bound(snapshots_, entry.sequence) - snapshots_.begin();
      if (span == std::exchange(newer_span, span)) return true;
      if (span > 0) {
        keep(entry);
        return true;
      }
      // Every reader sees this one. The filters often prove that a deletion has nothing to hide.
      if (entry.kind == EntryKind::kDeletion && !older_.MayContain(source.key())) return false;
      if (older_.runs().empty()) entry.sequence = {};  // takes less space
      keep(entry);
      return false;
    });
  }

 private:
  const std::span<const Sequence> snapshots_;
  const Version& older_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_RETENTION_H_
