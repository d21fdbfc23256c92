#include "db/recovery/salvage/inventory.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "db/catalog/manifest_reader.h"
#include "db/format/file_names.h"
#include "db/recovery/recovery.h"
#include "db/recovery/salvage/damage.h"
#include "siftdb/family.h"
#include "util/base/coding.h"
#include "util/base/process.h"
#include "util/base/status.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {
namespace {

// `failure` is why the manifest cannot be read whole.
void SalvageManifest(Directory& directory, const absl::Status& failure, Inventory& inventory) {
  inventory.manifest_damage = DamageOf(directory.path() / kManifestName, failure);
  absl::StatusOr<ManifestState> state =
      ManifestState::Decode(ReadWholeFile(directory, kManifestName).value_or(""));
  if (!state.ok() || !state->edit_log.has_value()) return;
  const auto files = ListFilesOf(state->database, directory);
  if (!files.ok() || files->empty()) return;  // it is another database's
  inventory.manifest_damage = DamageOf(directory.path() / state->EditLogName(), failure);
  // This stops at the damage that `failure` tells of.
  uint64_t offset = 0;
  ApplyEditLog(directory, *state, offset).IgnoreError();
  inventory.manifest = *std::move(state);
}

// An open file is safe from a writer's compactions, so as many stay open as there is room for.
StoredFile OpenStored(Directory& directory, const Inventory& inventory, const FileName& name) {
  StoredFile stored{directory.path() / name.ToString(), name.number,
                    directory.Open(name.ToString(), ReadMode::kCached)};
  const size_t count =
      inventory.logs.size() + inventory.tables.size() + inventory.value_files.size();
  if (count >= DescriptorLimit() / 2) stored.GiveUpDescriptor();
  return stored;
}

void AddListedFiles(Directory& directory, const ManifestState& manifest, Inventory& inventory) {
  for (const auto& [number, log] : manifest.wals) {
    inventory.logs.push_back(
        {OpenStored(directory, inventory, {FileKind::kWal, number, manifest.database}), log});
  }
  for (const auto& [id, family] : manifest.families) {
    for (const auto& [number, file] : family.value_files) {
      inventory.value_files.push_back(
          {OpenStored(directory, inventory, {FileKind::kValues, number, manifest.database}), file,
           id});
    }
    for (const auto& [number, table] : family.tables) {
      inventory.tables.push_back(
          {OpenStored(directory, inventory, {FileKind::kTable, number, manifest.database}), table,
           id});
    }
  }
  // Version 1 has no bounds, and its epochs give the order within every level.
  std::ranges::sort(inventory.tables, [](const StoredTable& a, const StoredTable& b) {
    return std::tie(a.family, a.listed->level, b.listed->epoch, a.listed->bounds) <
           std::tie(b.family, b.listed->level, a.listed->epoch, b.listed->bounds);
  });
}

// Those of the manifest's database or, without one, of the database that has the most.
absl::StatusOr<std::vector<FileName>> UnlistedFiles(Directory& directory,
                                                    const std::optional<ManifestState>& manifest) {
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<std::string> names, directory.List());
  const auto listed = manifest ? manifest->ListedFiles() : std::set<FileNumber>();
  std::map<DatabaseId, std::vector<FileName>> by_database;
  for (const std::string& name : names) {
    const std::optional<FileName> file = FileName::Parse(name);
    if (file && !listed.contains(file->number)) by_database[file->database].push_back(*file);
  }
  if (manifest) return by_database[manifest->database];
  std::vector<FileName> most;
  for (const auto& [database, files] : by_database) {
    if (files.size() > most.size()) most = files;
  }
  return most;
}

absl::Status FirstOpenError(const Inventory& inventory) {
  absl::Status first;
  for (const StoredLog& log : inventory.logs) first.Update(log.file.status());
  for (const StoredTable& table : inventory.tables) first.Update(table.file.status());
  for (const StoredValueFile& file : inventory.value_files) first.Update(file.file.status());
  return first;
}

void AddLoggedValueFiles(Directory& directory, Inventory& inventory) {
  std::set<FileNumber> numbers;
  inventory.ForEachLoggedRef([&](const Change&, const ValueRef& ref, bool /*is_sealed*/) {
    numbers.insert(FileNumber{Raw(ref.address.origin)});
  });
  for (const FileNumber number : numbers)
    inventory.value_files.push_back({OpenStored(
        directory, inventory, {FileKind::kValues, number, inventory.manifest->database})});
}

// Where listed files are missing, later ones may be what has replaced them.
bool FilesAreNewer(Directory& directory, const Inventory& inventory,
                   const std::vector<FileName>& unlisted) {
  const bool lacks_files = !FirstOpenError(inventory).ok();
  return std::ranges::any_of(unlisted, [&](const FileName& file) {
    return (lacks_files && file.number >= inventory.manifest->counters.next_file_number) ||
           IsNewerThanManifest(directory, file, *inventory.manifest).value_or(false);
  });
}

bool EventsAreNewer(const Inventory& inventory) {
  return std::ranges::any_of(inventory.scans, [&](const LogScan& scan) {
    return std::ranges::any_of(scan.events, [&](const LoggedEvent& event) {
      return event.is_confirmed &&
             event.sequence > inventory.manifest->counters.last_event_sequence;
    });
  });
}

absl::Status AddUnlistedFiles(Directory& directory, const std::vector<FileName>& unlisted,
                              Inventory& inventory) {
  for (const FileName& name : unlisted) {
    if (name.kind == FileKind::kWal)
      inventory.logs.push_back({OpenStored(directory, inventory, name)});
    if (name.kind == FileKind::kTable)
      inventory.tables.push_back({OpenStored(directory, inventory, name)});
    if (name.kind == FileKind::kValues)
      inventory.value_files.push_back({OpenStored(directory, inventory, name)});
  }
  std::ranges::sort(inventory.logs, {}, &StoredLog::number);
  SIFTDB_ASSIGN_OR_RETURN(inventory.scans, ScanLogs(inventory.logs));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Inventory> Inventory::Take(const std::filesystem::path& path) {
  SIFTDB_ASSIGN_OR_RETURN(const auto directory, PosixFileSystem().OpenDirectory(path));
  for (;;) {
    Inventory inventory;
    const absl::StatusOr<std::optional<ManifestState>> read = ReadManifest(*directory);
    if (!read.ok() && !IsDamage(read.status())) return read.status();
    if (read.ok() && !read->has_value()) return NoDatabaseError(directory->path());
    if (read.ok()) inventory.manifest = *read;
    if (!read.ok()) SalvageManifest(*directory, read.status(), inventory);
    if (inventory.manifest) AddListedFiles(*directory, *inventory.manifest, inventory);
    SIFTDB_ASSIGN_OR_RETURN(const std::vector<FileName> unlisted,
                            UnlistedFiles(*directory, inventory.manifest));
    if (read.ok() && !FilesAreNewer(*directory, inventory, unlisted)) {
      SIFTDB_ASSIGN_OR_RETURN(inventory.scans, ScanLogs(inventory.logs));
      inventory.follows_manifest = !EventsAreNewer(inventory);
    }
    if (inventory.follows_manifest) AddLoggedValueFiles(*directory, inventory);
    if (inventory.follows_manifest && FirstOpenError(inventory).ok()) return inventory;
    // Beside a writer, whatever looks missing or newer comes with a change to the manifest.
    if (ReadManifest(*directory) != read) continue;
    if (!inventory.follows_manifest)
      SIFTDB_RETURN_IF_ERROR(AddUnlistedFiles(*directory, unlisted, inventory));
    return inventory;
  }
}

void Inventory::ForEachLoggedRef(
    absl::FunctionRef<void(const Change&, const ValueRef&, bool is_sealed)> visit) const {
  for (size_t log = 0; manifest && log < scans.size(); ++log) {
    const bool is_sealed = logs[log].listed && logs[log].listed->final_size_bytes;
    scans[log].ForEachChange([&](const Change& change, const Entry& entry) {
      const auto family = manifest->families.find(change.family);
      if (entry.is_ref() && family != manifest->families.end() &&
          entry.sequence > family->second.flushed_sequence)
        visit(change, entry.ref(), is_sealed);
    });
  }
}

std::string Inventory::NameOf(FamilyId family) const {
  if (manifest && manifest->families.contains(family)) return manifest->families.at(family).name;
  return family == FamilyId::kDefault ? std::string(kDefaultFamily)
                                      : absl::StrCat("family-", Raw(family));
}

}  // namespace siftdb::internal
