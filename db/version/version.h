// The tables and value files of one column family at one moment. Immutable.
//
// The tables lie in sorted runs, and for any key the entries of a run are newer than those of the
// runs after it. So the first entry found is the newest.

#ifndef SIFTDB_DB_VERSION_VERSION_H_
#define SIFTDB_DB_VERSION_VERSION_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "db/files/live_table.h"
#include "db/format/manifest_edit.h"
#include "db/version/range_tombstone_table.h"
#include "db/version/run.h"
#include "db/version/sorted_run.h"
#include "db/version/table_locator.h"
#include "db/version/value_file_set.h"
#include "table/format/properties.h"
#include "util/base/coding.h"
#include "util/kv/entry.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {

using SortedRuns = std::vector<std::shared_ptr<const SortedRun>>;

// What a flush, a compaction or an ingest does to a version. A table that moves, or loses its
// front, is removed and added.
struct VersionEdit {
  struct Change {
    std::vector<const LiveTable*> removed;
    std::vector<TableRef> added;
  };

  std::map<RunId, Change> runs;
  // Its tables are left empty.
  ValueFileSet::Change values = {};
};

// The tables whose ranges hold one key, newest first.
class Candidates {
 public:
  Candidates() = default;
  Candidates(std::span<const Candidate> located,
             std::span<const std::shared_ptr<const SortedRun>> large_runs, std::string_view key)
      : located_(located), large_runs_(large_runs), key_(key) {}

  // Null after the last.
  const Candidate* Next() {
    for (; located_.empty(); large_runs_ = large_runs_.subspan(1)) {
      if (large_runs_.empty()) return nullptr;
      located_ = large_runs_.front()->Locate(key_);
    }
    return std::exchange(located_, located_.subspan(1)).data();
  }

 private:
  std::span<const Candidate> located_;
  std::span<const std::shared_ptr<const SortedRun>> large_runs_;
  std::string_view key_;
};

class Version {
 public:
  // `runs` are newest first, and none is empty.
  explicit Version(
      SortedRuns runs = {}, RangeTombstoneTables tombstone_tables = {},
      std::shared_ptr<const ValueFileSet> value_files = std::make_shared<ValueFileSet>());
  Version(const Version&) = delete;
  Version& operator=(const Version&) = delete;

  // Whether no tables of a run would overlap after the edit. `RunsAfter` relies on that.
  bool HasRoomFor(const VersionEdit& edit) const;
  SortedRuns RunsAfter(const VersionEdit& edit) const;
  // `runs` are the result of that.
  std::shared_ptr<const ValueFileSet> ValueFilesAfter(const VersionEdit& edit,
                                                      const SortedRuns& runs) const;
  // The same tables, with the filters that are in memory now.
  std::shared_ptr<const Version> WithPresentFilters() const;

  const SortedRuns& runs() const { return runs_; }
  std::span<const std::shared_ptr<const SortedRun>> level0() const {
    return std::span(runs_).first(level0_count_);
  }
  // The id for a run that is newer than all of these, and whose last write is that one.
  RunId NewestRunId(Sequence last_write) const {
    const uint64_t newest = level0().empty() ? 0 : Raw(level0().front()->id().epoch);
    return {0, Epoch{std::max(Raw(last_write), newest + 1)}};
  }
  // Null if it is empty.
  const SortedRun* Find(RunId id) const;
  Run TablesOf(RunId id) const;
  absl::InlinedVector<Run, 8> TablesOfEachRun() const;
  RunTotals TotalsOfLevel(int level) const;
  const RunTotals& totals() const { return totals_; }
  const ValueFileSet& value_files() const { return *value_files_; }

  const RangeTombstoneTables& tombstone_tables() const { return tombstone_tables_; }
  const RangeTombstones& range_tombstones() const { return tombstone_tables_.tombstones(); }

  // One search finds a key's tables in all runs but the large ones, which are the oldest. Each of
  // those takes a search of its own, so that no edit has to rebuild more than a small locator.
  const TableLocator& locator() const { return locator_; }
  std::span<const std::shared_ptr<const SortedRun>> large_runs() const { return large_runs_; }
  Candidates Locate(std::string_view key) const { return {locator_.Locate(key), large_runs_, key}; }

  // From ranges and filters alone.
  bool MayContain(std::string_view key) const;

 private:
  const SortedRuns runs_;
  const std::span<const std::shared_ptr<const SortedRun>> large_runs_;
  const TableLocator locator_;
  const RangeTombstoneTables tombstone_tables_;
  const std::shared_ptr<const ValueFileSet> value_files_;
  size_t level0_count_ = 0;
  RunTotals totals_;
};

// Whether some table of `runs` may still have an entry that `tombstone` hides.
bool MayHideAnything(const RangeTombstone& tombstone, const SortedRuns& runs);
bool MayHideInTable(Sequence tombstone, const TableProperties& table);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_VERSION_H_
