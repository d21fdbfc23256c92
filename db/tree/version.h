// The tables of one tree at one moment. Immutable.
//
// Level 0 holds flushed tables, newest first, which may overlap. Each deeper level is one run, and
// for any key its entries are older than those above. So the first entry found is the newest.

#ifndef SIFTDB_DB_TREE_VERSION_H_
#define SIFTDB_DB_TREE_VERSION_H_

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "db/manifest/manifest_state.h"
#include "db/tree/range_deletion_table.h"
#include "db/tree/table_locator.h"

namespace siftdb::internal {

// What a flush or a compaction does to a version. A table that only moves is in both lists.
struct VersionEdit {
  std::vector<TableRef> removed;
  std::vector<TableRef> added;
  // In level 0, added tables take the place of the removed ones or, without any, are the newest.
  int level = 0;

  Levels AppliedTo(const Levels& levels) const;
};

class Version {
 public:
  explicit Version(Levels levels, RangeDeletionTable range_deletions = {});
  Version(const Version&) = delete;
  Version& operator=(const Version&) = delete;

  const Levels& levels() const { return levels_; }
  // Newest first, and none empty.
  const std::vector<Run>& runs() const { return runs_; }
  const TableLocator& locator() const { return locator_; }

  const RangeDeletionTable& range_deletion_table() const { return range_deletions_; }
  const RangeDeletions& range_deletions() const { return range_deletions_.deletions; }

  // Of every level, newest first.
  std::vector<TableRef> tables() const;

  // From ranges and filters alone.
  bool MayContain(std::string_view key) const;

  std::vector<ListedTable> Listing() const;

 private:
  const Levels levels_;
  const std::vector<Run> runs_;
  const TableLocator locator_;
  const RangeDeletionTable range_deletions_;
};

// Newest first, and none empty.
std::vector<Run> RunsOf(const Levels& levels);

// The part of a run that may have any of those keys.
Run Overlapping(Run run, const KeyRange& range);
Run Within(Run run, const KeySpan& keys);

// About how much of a table's data they take, from 0 to 1.
double ShareWithin(const LiveTable& table, const KeySpan& keys);

// These take any tables, and the last at least one.
uint64_t TotalBytes(std::span<const TableRef> tables);
uint64_t TotalKeys(std::span<const TableRef> tables);
uint64_t TotalFilterBytes(std::span<const TableRef> tables);
KeyRange TotalRange(std::span<const TableRef> tables);

void SortByKey(std::vector<TableRef>& tables);
// Whether the tables, in this order, make a run.
bool IsRun(std::span<const TableRef> tables);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TREE_VERSION_H_
