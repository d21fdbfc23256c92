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
#include "db/tree/table_locator.h"

namespace siftdb::internal {

using Levels = std::array<std::vector<TableRef>, kLevelCount>;

// What a flush or a compaction does to a version. A table that only moves is in both lists.
struct VersionEdit {
  std::vector<TableRef> removed;
  std::vector<TableRef> added;
  // In level 0, added tables take the place of the removed ones or, without any, are the newest.
  int level = 0;
};

class Version {
 public:
  explicit Version(Levels levels);
  Version(const Version&) = delete;
  Version& operator=(const Version&) = delete;

  std::shared_ptr<const Version> With(const VersionEdit& edit) const;

  const Levels& levels() const { return levels_; }
  // Newest first, and none empty.
  const std::vector<Run>& runs() const { return runs_; }
  const TableLocator& locator() const { return locator_; }

  // From ranges and filters alone.
  bool MayContain(std::string_view key) const;

  std::vector<ListedTable> Listing() const;

 private:
  const Levels levels_;
  const std::vector<Run> runs_;
  const TableLocator locator_;
};

// The part of a run that may have keys in `range`.
Run Overlapping(Run run, const KeyRange& range);
// The same for keys from `lower` up to but not including `upper`, if there is one.
Run Within(Run run, std::string_view lower, std::optional<std::string_view> upper);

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
