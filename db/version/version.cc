#include "db/version/version.h"

#include <set>

#include "util/base/hash.h"

namespace siftdb::internal {
namespace {

constexpr size_t kMaxJointlyLocatedTables = 256;

size_t CountSmallRuns(const SortedRuns& runs) {
  size_t count = 0;
  for (size_t tables = 0; count < runs.size(); ++count) {
    tables += runs[count]->tables().size();
    if (tables > kMaxJointlyLocatedTables) break;
  }
  return count;
}

std::vector<RunSlice> SlicesOf(std::span<const std::shared_ptr<const SortedRun>> runs) {
  std::vector<RunSlice> slices;
  for (const auto& run : runs) slices.push_back(run->slice());
  return slices;
}

}  // namespace

Version::Version(SortedRuns runs, RangeTombstoneTables tombstone_tables,
                 std::shared_ptr<const ValueFileSet> value_files)
    : runs_(std::move(runs)),
      large_runs_(std::span(runs_).subspan(CountSmallRuns(runs_))),
      locator_(SlicesOf(std::span(runs_).first(runs_.size() - large_runs_.size()))),
      tombstone_tables_(std::move(tombstone_tables)),
      value_files_(std::move(value_files)) {
  for (const auto& run : runs_) {
    level0_count_ += run->id().level == 0 ? 1 : 0;
    totals_.Add(run->totals());
  }
}

bool Version::HasRoomFor(const VersionEdit& edit) const {
  for (const auto& [id, change] : edit.runs) {
    std::vector<const LiveTable*> added = PointersTo(change.added);
    std::ranges::sort(added, {}, [](const LiveTable* table) { return table->range().smallest; });
    if (!IsRun(added)) return false;
    const std::set<const LiveTable*> removed(change.removed.begin(), change.removed.end());
    for (const LiveTable* table : added) {
      for (const LiveTable* other : Overlapping(TablesOf(id), table->range()))
        if (!removed.contains(other)) return false;
    }
  }
  return true;
}

SortedRuns Version::RunsAfter(const VersionEdit& edit) const {
  SortedRuns next = runs_;
  std::erase_if(next, [&](const auto& run) { return edit.runs.contains(run->id()); });
  for (const auto& [id, change] : edit.runs) {
    auto run = std::make_shared<SortedRun>(id, Find(id), change.removed, change.added);
    if (!run->tables().empty()) next.push_back(std::move(run));
  }
  std::ranges::sort(next, {}, &SortedRun::id);
  return next;
}

std::shared_ptr<const ValueFileSet> Version::ValueFilesAfter(const VersionEdit& edit,
                                                             const SortedRuns& runs) const {
  ValueFileSet::Change values = edit.values;
  const auto refers = [](const LiveTable* table) {
    return !table->properties().references.empty();
  };
  for (const auto& [id, change] : edit.runs) {
    std::ranges::copy_if(change.removed, std::back_inserter(values.removed_tables), refers);
    std::ranges::copy_if(PointersTo(change.added), std::back_inserter(values.added_tables), refers);
  }
  if (values.removed_tables.empty() && values.added_tables.empty() && values.collected.empty())
    return value_files_;
  return std::make_shared<ValueFileSet>(*value_files_, values, runs);
}

std::shared_ptr<const Version> Version::WithPresentFilters() const {
  VersionEdit edit;
  for (const auto& run : runs_) {
    for (const LiveTable* table : run->tables())
      edit.runs[run->id()].added.push_back(table->shared_from_this());
  }
  return std::make_shared<Version>(Version().RunsAfter(edit), tombstone_tables_, value_files_);
}

const SortedRun* Version::Find(RunId id) const {
  const auto found = std::ranges::lower_bound(runs_, id, {}, &SortedRun::id);
  return found != runs_.end() && (*found)->id() == id ? found->get() : nullptr;
}

Run Version::TablesOf(RunId id) const {
  const SortedRun* const run = Find(id);
  return run != nullptr ? run->tables() : Run();
}

absl::InlinedVector<Run, 8> Version::TablesOfEachRun() const {
  absl::InlinedVector<Run, 8> tables;
  for (const auto& run : runs_) tables.push_back(run->tables());
  return tables;
}

RunTotals Version::TotalsOfLevel(int level) const {
  RunTotals totals;
  for (const auto& run : runs_) {
    if (run->id().level == level) totals.Add(run->totals());
  }
  return totals;
}

bool Version::MayContain(std::string_view key) const {
  const KeyHash hash = HashKey(key);
  for (Candidates candidates = Locate(key); const Candidate* candidate = candidates.Next();) {
    if (candidate->MayContain(hash)) return true;
  }
  return false;
}

bool MayHideInTable(Sequence tombstone, const TableProperties& table) {
  return tombstone > table.swept_sequence && tombstone > table.smallest_sequence;
}

bool MayHideAnything(const RangeTombstone& tombstone, const SortedRuns& runs) {
  return std::ranges::any_of(runs, [&](const auto& run) {
    return std::ranges::any_of(Within(run->tables(), {tombstone.begin, tombstone.end}),
                               [&](const LiveTable* table) {
                                 return MayHideInTable(tombstone.sequence, table->properties());
                               });
  });
}

}  // namespace siftdb::internal
