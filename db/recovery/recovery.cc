#include "db/recovery/recovery.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>

#include "absl/strings/str_cat.h"
#include "db/catalog/manifest_reader.h"
#include "db/files/value_file.h"
#include "db/format/file_names.h"
#include "db/format/key_errors.h"
#include "db/format/manifest_edit.h"
#include "db/format/wal_format.h"
#include "db/recovery/replay.h"
#include "db/recovery/wal_chain.h"
#include "db/version/range_tombstone_table.h"
#include "db/version/run.h"
#include "db/version/version.h"
#include "db/wal/wal_scanner.h"
#include "util/base/coding.h"
#include "util/base/status.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {
namespace {

absl::Status CheckUnlistedFiles(TableCache& tables, const ManifestState& manifest) {
  Directory& directory = tables.directory();
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<FileName> files,
                          ListFilesOf(manifest.database, directory));
  for (const FileName& file : files) {
    tables.file_numbers().SkipTo(FileNumber{Raw(file.number) + 1});
    SIFTDB_ASSIGN_OR_RETURN(const bool is_newer, IsNewerThanManifest(directory, file, manifest));
    if (is_newer) return WrongManifest(directory, "the manifest is older than " + file.ToString());
  }
  tables.file_numbers().SkipTo(manifest.counters.next_file_number);
  return absl::OkStatus();
}

absl::Status LoadFamily(FamilyState& stored, TableCache& tables, Recovered& recovered) {
  TableChanges all;
  for (const auto& [number, listed] : stored.tables) all.try_emplace(number);
  SIFTDB_ASSIGN_OR_RETURN(std::shared_ptr<const Version> version,
                          LoadVersion(stored, Version(), all, tables, recovered.notes));
  for (const auto& run : version->runs()) {
    for (const LiveTable* table : run->tables())
      stored.tables[table->number()] = table->Metadata(run->id().level, run->id().epoch);
  }
  for (const RangeTombstoneTable& table : version->tombstone_tables().tables())
    stored.tables[table.file->number()] = table.file->Metadata(kRangeTombstoneLevel);
  recovered.families.push_back(FamilyContents::Empty(stored, tables.ledger()));
  recovered.families.back().version = std::move(version);
  return absl::OkStatus();
}

// A lone family has no other to go on. A version 1 manifest cannot be upgraded without the bounds
// that only the tables have.
absl::Status LoadOrMarkUnreadable(FamilyState& stored, bool is_alone, TableCache& tables,
                                  Recovered& recovered) {
  absl::Status loaded = LoadFamily(stored, tables, recovered);
  const auto lacks_bounds = [](const auto& table) { return !table.second.bounds.has_value(); };
  if (!absl::IsDataLoss(loaded) || is_alone || std::ranges::any_of(stored.tables, lacks_bounds))
    return loaded;
  recovered.families.push_back(FamilyContents::Empty(stored, tables.ledger()));
  recovered.families.back().damage = absl::DataLossError(
      absl::StrCat(loaded.message(), " (so the family ", Quoted(stored.name), " is unreadable)"));
  recovered.notes.has_deadlines = true;  // for all that is known
  return absl::OkStatus();
}

// An event is synced in the log before its edit is made.
absl::Status CheckLogsReachLastEvent(const Replayed& replayed, const ManifestState& manifest,
                                     const Directory& directory) {
  const Sequence reached = std::max(manifest.history.live_after, replayed.last_sequence);
  if (replayed.wals.empty() || manifest.counters.last_logged_event <= reached)
    return absl::OkStatus();
  const KeptWal& last = replayed.wals.back();
  const FileName name{FileKind::kWal, last.number, manifest.database};
  return SyncedRecordsMissing(directory.path() / name.ToString(), last.size_bytes);
}

// A version 1 writer gives a change to the families no sequence number.
bool HaveSameEvents(const ManifestState& a, const ManifestState& b) {
  return a.counters.last_event_sequence == b.counters.last_event_sequence &&
         a.counters.next_family_id == b.counters.next_family_id &&
         a.families.size() == b.families.size();
}

// A table is damaged, and not merely compacted away, if it is listed both before and afterwards.
bool IsDamageReal(const Recovered& recovered, const ManifestState& before,
                  const ManifestState& now) {
  return std::ranges::all_of(recovered.families, [&](const FamilyContents& family) {
    return family.damage.ok() || (now.families.contains(family.id) &&
                                  now.families.at(family.id) == before.families.at(family.id));
  });
}

}  // namespace

absl::StatusOr<bool> IsNewerThanManifest(Directory& directory, const FileName& file,
                                         const ManifestState& manifest) {
  // Only the very first manifest has no logs, and nothing is flushed until it has been replaced.
  if (file.kind == FileKind::kTable) return manifest.wals.empty();
  // A log is listed before anything is written to it.
  if (file.kind != FileKind::kWal ||
      (!manifest.wals.empty() && file.number <= manifest.wals.rbegin()->first))
    return false;
  SIFTDB_ASSIGN_OR_RETURN(const std::string bytes, ReadWholeFile(directory, file.ToString()));
  const absl::StatusOr<WalId> id = DecodeWalHeader(bytes);
  return id.ok() && WalScanner(bytes, *id).SkipGap();
}

absl::StatusOr<Recovered> Recover(const std::shared_ptr<TableCache>& tables, ManifestState manifest,
                                  std::vector<TableRef>& opened) {
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<OpenWal> wals, OpenWals(tables->directory(), manifest));
  SIFTDB_RETURN_IF_ERROR(CheckUnlistedFiles(*tables, manifest));
  // Every index comes before any filter, so that filters get only what the memory budget has left.
  for (const auto& [id, family] : manifest.families) {
    for (const auto& [number, listed] : family.tables) {
      absl::StatusOr<TableRef> table = tables->Open(listed);
      if (absl::IsDataLoss(table.status())) break;  // and is met again below
      SIFTDB_RETURN_IF_ERROR(table.status());
      opened.push_back(*std::move(table));
    }
  }
  Recovered recovered;
  Sequence& committed = recovered.last_committed;
  committed = std::max(manifest.history.live_after, manifest.counters.last_event_sequence);
  for (auto& [id, family] : manifest.families) {
    SIFTDB_RETURN_IF_ERROR(
        LoadOrMarkUnreadable(family, manifest.families.size() == 1, *tables, recovered));
    committed = std::max(committed, family.flushed_sequence);
  }
  SIFTDB_ASSIGN_OR_RETURN(const Replayed replayed,
                          ReplayWals(wals, recovered.families, *tables, manifest.counters));
  SIFTDB_RETURN_IF_ERROR(CheckLogsReachLastEvent(replayed, manifest, tables->directory()));
  recovered.last_unlogged =
      std::max(replayed.last_skipped, committed > replayed.last_sequence ? committed : Sequence{});
  recovered.wals = replayed.wals;
  if (!recovered.wals.empty())
    recovered.wals.back().last = committed = std::max(committed, recovered.wals.back().last);
  recovered.last_sequence =
      std::max({committed, manifest.counters.last_sequence, replayed.last_sequence});
  recovered.notes.has_deadlines |= replayed.has_deadlines;
  recovered.lacks_a_value = replayed.lacks_a_value;
  recovered.manifest_lag = replayed.manifest_lag;
  recovered.tables = tables;
  recovered.manifest = std::move(manifest);
  return recovered;
}

absl::StatusOr<ManifestState> PresentManifest(const TableCache& tables) {
  SIFTDB_ASSIGN_OR_RETURN(std::optional<ManifestState> manifest, ReadManifest(tables.directory()));
  if (!manifest.has_value() || manifest->database != tables.database())
    return DatabaseGoneError(tables.directory().path());
  return *std::move(manifest);
}

// A writer may remove, add or extend files while they are being read, which looks like damage. Real
// damage is the same every time.
absl::StatusOr<Recovered> RecoverAsFollower(const std::shared_ptr<TableCache>& tables) {
  constexpr int kMaxAttempts = 1000;
  std::vector<TableRef> opened;
  absl::Status earlier;
  SIFTDB_ASSIGN_OR_RETURN(ManifestState manifest, PresentManifest(*tables));
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    const std::vector<TableRef> reusable = std::exchange(opened, {});
    absl::StatusOr<Recovered> recovered = Recover(tables, manifest, opened);
    absl::Status status = recovered.status();
    if (!status.ok() && !absl::IsDataLoss(status) && !absl::IsAborted(status)) return recovered;

    SIFTDB_ASSIGN_OR_RETURN(ManifestState now, PresentManifest(*tables));
    // A value that the logs lack may have been flushed and collected meanwhile.
    if (status.ok() && recovered->lacks_a_value && now != manifest) {
      manifest = std::move(now);
      continue;
    }
    // The replay has stopped at the first new event. Starting again might never catch up, but
    // without an edit log the writer may be of version 1, whose logs have no events.
    const bool has_new_events = !HaveSameEvents(now, manifest);
    if (status.ok() && !has_new_events) status = recovered->manifest_lag;
    if (status.ok() && (!has_new_events || manifest.edit_log.has_value()) &&
        IsDamageReal(*recovered, manifest, now))
      return recovered;
    if (!status.ok() && status == earlier && now == manifest) return status;
    if (opened.size() < reusable.size())
      opened.insert(opened.end(), reusable.begin(), reusable.end());
    earlier = status;
    manifest = std::move(now);
  }
  return absl::UnavailableError(absl::StrCat(
      "a writer changes ", tables->directory().path().native(), " faster than it can be read"));
}

}  // namespace siftdb::internal
