// A flush and a compaction, from choosing the filters to installing the result.
//
// One flush and one compaction may run at a time, on any threads. They cannot conflict: a flush
// only adds a table that is newer than any that a compaction has picked.

#ifndef SIFTDB_DB_COMPACTION_JOBS_H_
#define SIFTDB_DB_COMPACTION_JOBS_H_

#include "db/compaction/merge.h"
#include "db/compaction/picker.h"
#include "db/log/log_set.h"
#include "db/tree/timeline.h"
#include "db/tree/tree.h"

namespace siftdb::internal {

class Jobs {
 public:
  Jobs(Tree& tree, const Timeline& timeline, TableStore& store, Manifest& manifest, LogSet& logs,
       WorkCounters& counters, const FamilySettings& settings, const TreeSizes& sizes)
      : tree_(tree),
        timeline_(timeline),
        store_(store),
        manifest_(manifest),
        logs_(logs),
        counters_(counters),
        settings_(settings),
        sizes_(sizes) {}

  const TreeSizes& sizes() const { return sizes_; }

  // There must be a sealed memtable.
  absl::Status FlushOldestMemtable(Interruption interruption);

  // `plan` must have been made since the last compaction ended.
  absl::Status Compact(const CompactionPlan& plan, Interruption interruption);

 private:
  MergeOutput Output(double filter_bits_per_key, uint64_t table_bytes) const;
  absl::Status Install(const VersionEdit& edit, std::optional<Sequence> flushed);

  Tree& tree_;
  const Timeline& timeline_;
  TableStore& store_;
  Manifest& manifest_;
  LogSet& logs_;
  WorkCounters& counters_;
  const FamilySettings settings_;
  const TreeSizes sizes_;

  Mutex install_mutex_;  // keeps the manifest and the tree in step
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_JOBS_H_
