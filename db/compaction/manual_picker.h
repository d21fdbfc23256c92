// Plans the steps of the compactions that a user asks for. Each is asked again and again, with the
// version as it then is, until it has no step left, and may be asked twice for the same step. For
// one thread at a time.

#ifndef SIFTDB_DB_COMPACTION_MANUAL_PICKER_H_
#define SIFTDB_DB_COMPACTION_MANUAL_PICKER_H_

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "db/compaction/plan.h"
#include "db/files/live_table.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "db/version/read_state.h"
#include "db/version/sorted_run.h"
#include "db/version/version.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"

namespace siftdb::internal {

// Takes what a range of keys holds now to the last level, and leaves no garbage there. A table that
// is clean already is not written again.
class RangeCompaction {
 public:
  // `keys` must outlive it. Every file made so far has a number below `first_new`.
  RangeCompaction(const KeySpan& keys, const ReadState& state, FileNumber first_new);

  std::optional<CompactionPlan> Next(const ReadState& state, ReadPoint horizon,
                                     const TargetSizes& sizes);

 private:
  std::optional<CompactionPlan> NextDown(const Version& version, ReadPoint horizon,
                                         const TargetSizes& sizes) const;
  std::optional<CompactionPlan> NextInLastLevel(const ReadState& state, ReadPoint horizon,
                                                const TargetSizes& sizes);
  bool is_whole() const { return keys_.begin.empty() && !keys_.end.has_value(); }
  const LiveTable* const* FirstWanted(const SortedRun& run) const;

  const KeySpan keys_;
  const Sequence through_;
  const Epoch newest_epoch_;
  const FileNumber first_new_;
  std::string clean_until_;  // in the last level
};

// Gives new filters to every table whose file has a number below `first_new`.
class FilterRebuild {
 public:
  explicit FilterRebuild(FileNumber first_new) : first_new_(first_new) {}

  std::optional<CompactionPlan> Next(const Version& version);

 private:
  const FileNumber first_new_;
  std::deque<TableTicket> left_;
};

// Moves tables that have just been ingested from level 0 to the lowest level where they fit.
class IngestPlacement {
 public:
  // Reads a block of each older run whose range holds a table, since ranges alone would keep a
  // table above a few stray keys at both ends of it.
  IngestPlacement(std::span<const TableRef> tables, const ReadState& state,
                  const TargetSizes& sizes);

  std::optional<CompactionPlan> Next(const Version& version) const;

 private:
  // With the first level that has older keys within the table's range.
  std::vector<std::pair<TableTicket, int>> tables_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_COMPACTION_MANUAL_PICKER_H_
