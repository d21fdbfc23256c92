#include "db/recovery/version_loader.h"

#include <algorithm>
#include <map>
#include <string_view>

#include "db/files/live_table.h"
#include "db/files/value_file.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "db/version/range_tombstone_table.h"
#include "db/version/run.h"
#include "db/version/value_file_set.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

RunId RunOf(const FileMetadata& table) {
  return {table.level, table.level == 0 ? table.epoch : Epoch{}};
}

// Null if it is not there.
const LiveTable* FindListed(const Version& version, const FileMetadata& listed) {
  if (!listed.bounds.has_value()) return nullptr;
  const std::string_view first_key = listed.bounds->first;
  const Run found = Overlapping(version.TablesOf(RunOf(listed)), {first_key, first_key});
  return !found.empty() && found.front()->number() == listed.number ? found.front() : nullptr;
}

// `runs` are those of `base` after `edit`.
absl::StatusOr<std::shared_ptr<const ValueFileSet>> LoadValueFiles(const FamilyState& stored,
                                                                   const Version& base,
                                                                   VersionEdit& edit,
                                                                   const SortedRuns& runs,
                                                                   TableCache& tables) {
  const ValueFileSet& before = base.value_files();
  std::map<FileNumber, ValueFileMetadata> added = stored.value_files;
  for (const ValueFileSet::Member& member : before.members()) {
    const auto listed = added.find(member.file->number());
    if (listed != added.end() && listed->second == member.file->Metadata()) {
      added.erase(listed);
    } else {
      edit.values.collected.push_back(member.file.get());
    }
  }
  // A collection's copy is referred to by tables that have not changed, so all have to be asked.
  ValueFiles copies;
  for (const auto& [number, listed] : added) {
    SIFTDB_ASSIGN_OR_RETURN(auto file, ValueFile::Open(tables, number, &listed));
    const bool is_copy = std::ranges::any_of(edit.values.collected, [&](const ValueFile* old) {
      return std::ranges::any_of(old->layout().extents, [&](const auto& extent) {
        return file->layout().Holds(extent.first.origin);
      });
    });
    (is_copy ? copies : edit.values.new_files).push_back(std::move(file));
  }
  std::shared_ptr<const ValueFileSet> files = base.ValueFilesAfter(edit, runs);
  for (const std::shared_ptr<ValueFile>& copy : copies)
    files =
        std::make_shared<ValueFileSet>(*files, ValueFileSet::Change{.collected_into = copy}, runs);
  return files;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Version>> LoadVersion(const FamilyState& stored,
                                                           const Version& base,
                                                           const TableChanges& changes,
                                                           TableCache& tables, TableNotes& notes) {
  VersionEdit edit;
  RangeTombstoneTables tombstones;
  for (const RangeTombstoneTable& table : base.tombstone_tables().tables())
    if (!changes.contains(table.file->number())) tombstones.Add(table);
  for (const auto& [number, before] : changes) {
    const auto listed = stored.tables.find(number);
    const bool is_listed = listed != stored.tables.end();
    if (before.has_value() && before->level != kRangeTombstoneLevel) {
      if (is_listed && listed->second == *before) continue;
      const LiveTable* const old = FindListed(base, *before);
      if (old == nullptr) return WrongManifest(tables.directory(), "a table has changed its place");
      edit.runs[RunOf(*before)].removed.push_back(old);
    }
    if (!is_listed) continue;
    SIFTDB_ASSIGN_OR_RETURN(TableRef table, tables.Open(listed->second));
    notes.has_deadlines |= table->properties().has_deadlines;
    if (listed->second.level != kRangeTombstoneLevel) {
      edit.runs[RunOf(listed->second)].added.push_back(std::move(table));
    } else {
      SIFTDB_ASSIGN_OR_RETURN(auto read, RangeTombstoneTable::Read(std::move(table)));
      tombstones.Add(std::move(read));
    }
  }
  if (!base.HasRoomFor(edit))
    return WrongManifest(tables.directory(), "the tables of a level overlap");
  for (const auto& [id, change] : edit.runs) {
    for (const TableRef& table : change.added) {
      absl::Status loaded = table->handle()->LoadFilters();
      if (!absl::IsDataLoss(loaded)) SIFTDB_RETURN_IF_ERROR(loaded);
      if (!loaded.ok()) notes.damaged_filters.emplace_back(stored.name, std::move(loaded));
    }
  }
  SortedRuns runs = base.RunsAfter(edit);
  SIFTDB_ASSIGN_OR_RETURN(auto value_files, LoadValueFiles(stored, base, edit, runs, tables));
  return std::make_shared<Version>(std::move(runs), std::move(tombstones), std::move(value_files));
}

absl::Status WrongManifest(const Directory& directory, absl::string_view reason) {
  return InFile(absl::DataLossError(reason), directory.path() / kManifestName, 0);
}

}  // namespace siftdb::internal
