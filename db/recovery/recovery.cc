#include "db/recovery/recovery.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/recovery/replay.h"
#include "db/recovery/survey.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

absl::StatusOr<std::vector<FileName>> ListOwnFiles(const TableStore& store) {
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<std::string> names, store.directory().List());
  std::vector<FileName> own;
  for (const std::string& name : names) {
    const std::optional<FileName> file = FileName::Parse(name);
    if (file.has_value() && file->database == store.database()) own.push_back(*file);
  }
  return own;
}

absl::Status WrongManifest(const Directory& directory, absl::string_view reason) {
  return InFile(absl::DataLossError(reason), directory.path() / kManifestName, 0);
}

// Every index comes before any filter, so that filters get only what the memory budget has left.
absl::Status OpenTables(const ManifestState& manifest, TableStore& store,
                        std::vector<TableRef>& opened) {
  for (const FamilyState& family : manifest.families) {
    for (const ListedTable& listed : family.tables) {
      SIFTDB_ASSIGN_OR_RETURN(TableRef table, store.Open(listed));
      opened.push_back(std::move(table));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Version>> VersionOf(const FamilyState& family,
                                                         TableStore& store) {
  Levels levels;
  RangeDeletionTable range_deletions;
  for (const ListedTable& listed : family.tables) {
    SIFTDB_ASSIGN_OR_RETURN(TableRef table, store.Open(listed));
    if (listed.level == kRangeDeletionLevel) {
      SIFTDB_ASSIGN_OR_RETURN(range_deletions, RangeDeletionTable::Read(std::move(table)));
    } else {
      SIFTDB_RETURN_IF_ERROR(table->LoadFilters());
      levels[listed.level].push_back(std::move(table));
    }
  }
  if (!std::all_of(levels.begin() + 1, levels.end(), IsRun)) {
    return WrongManifest(store.directory(), "the tables of a level overlap");
  }
  return std::make_shared<Version>(std::move(levels), std::move(range_deletions));
}

// `opened` gains each table that opens, so that another attempt need not read it again.
absl::StatusOr<Recovered> RecoverKeeping(const std::shared_ptr<TableStore>& store,
                                         ManifestState manifest, std::vector<TableRef>& opened) {
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<OpenLog> logs, OpenLogs(store->directory(), manifest));
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<FileName> files, ListOwnFiles(*store));
  Recovered recovered;
  for (const FileName& file : files) {
    // Only the very first manifest has no logs, and nothing is flushed until it has been replaced.
    if (manifest.logs.empty() && file.kind == FileKind::kTable) {
      return WrongManifest(store->directory(), "the manifest is older than the tables beside it");
    }
    recovered.last_file_seen = std::max(recovered.last_file_seen, file.number);
  }

  SIFTDB_RETURN_IF_ERROR(OpenTables(manifest, *store, opened));
  for (const FamilyState& family : manifest.families) {
    SIFTDB_ASSIGN_OR_RETURN(auto version, VersionOf(family, *store));
    for (const TableRef& table : version->tables())
      recovered.has_deadlines |= table->properties().has_deadlines;
    recovered.last_sequence = std::max(recovered.last_sequence, family.flushed_sequence);
    recovered.families.push_back(
        {family.id, family.name, family.settings, family.flushed_sequence, std::move(version),
         std::make_shared<Memtable>(WriteBufferBytes(family.settings.options, store->ledger()))});
  }
  SIFTDB_ASSIGN_OR_RETURN(const Replayed replayed,
                          ReplayLogs(logs, recovered.families, manifest.next_family_id));
  recovered.last_sequence = std::max(recovered.last_sequence, replayed.last_sequence);
  recovered.has_deadlines |= replayed.has_deadlines;
  recovered.store = store;
  recovered.manifest = std::move(manifest);
  return recovered;
}

absl::StatusOr<ManifestState> PresentManifest(const TableStore& store) {
  auto manifest = Survey(store.directory());
  SIFTDB_RETURN_IF_ERROR(manifest.status());
  if (!manifest->has_value() || (*manifest)->database != store.database()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the database that was opened at ", store.directory().path().native(), " is gone"));
  }
  return **manifest;
}

// Ingests and changes to the families are in no log, so logs that are read after one of them do not
// go with a manifest from before.
bool HaveSameUnloggedHistory(const ManifestState& a, const ManifestState& b) {
  return a.ingested_sequence == b.ingested_sequence && a.next_family_id == b.next_family_id &&
         a.families.size() == b.families.size();
}

}  // namespace

absl::StatusOr<Recovered> Recover(const std::shared_ptr<TableStore>& store,
                                  ManifestState manifest) {
  std::vector<TableRef> opened;
  return RecoverKeeping(store, std::move(manifest), opened);
}

// A writer may remove or extend files while they are being read, which looks like damage. Real
// damage is the same every time.
absl::StatusOr<Recovered> RecoverWithoutLock(const std::shared_ptr<TableStore>& store) {
  constexpr int kMaxAttempts = 1000;
  std::vector<TableRef> opened;
  absl::Status earlier;
  SIFTDB_ASSIGN_OR_RETURN(ManifestState manifest, PresentManifest(*store));
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    const std::vector<TableRef> reusable = std::exchange(opened, {});
    absl::StatusOr<Recovered> recovered = RecoverKeeping(store, manifest, opened);
    const absl::Status& status = recovered.status();
    if (!status.ok() && !absl::IsDataLoss(status) && !absl::IsAborted(status)) return recovered;

    SIFTDB_ASSIGN_OR_RETURN(ManifestState now, PresentManifest(*store));

    if (status.ok() ? HaveSameUnloggedHistory(now, manifest) : status == earlier && now == manifest)
      return recovered;
    if (opened.size() < reusable.size())
      opened.insert(opened.end(), reusable.begin(), reusable.end());
    earlier = status;
    manifest = std::move(now);
  }
  return absl::UnavailableError(absl::StrCat(
      "a writer changes ", store->directory().path().native(), " faster than it can be read"));
}

void RemoveLeftovers(const Manifest& manifest, const TableStore& store) {
  const absl::StatusOr<std::vector<FileName>> files = ListOwnFiles(store);
  if (!files.ok()) return;
  for (const FileName& file : manifest.Unlisted(*files)) {
    if (!store.IsInUse(file.number)) store.directory().Remove(file.ToString()).IgnoreError();
  }
}

}  // namespace siftdb::internal
