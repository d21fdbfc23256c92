#include "tools/salvage/inventory.h"

#include <sys/resource.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/catalog/manifest_reader.h"
#include "tools/salvage/damage.h"
#include "util/base/status.h"

namespace siftdb::tools {
namespace {

using internal::Directory;
using internal::FileKind;
using internal::FileName;
using internal::ManifestState;

void AllowAllDescriptors() {
  if (rlimit limit = {}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

absl::StatusOr<ManifestState> ReadManifest(Directory& directory) {
  SIFTDB_ASSIGN_OR_RETURN(std::optional<ManifestState> manifest, internal::Survey(directory));
  if (!manifest.has_value()) return internal::NoDatabaseError(directory.path());
  return *std::move(manifest);
}

StoredFile OpenStored(Directory& directory, const FileName& name) {
  return {directory.path() / name.ToString(), name.number,
          directory.Open(name.ToString(), internal::ReadMode::kCached)};
}

void AddListedFiles(Directory& directory, const ManifestState& manifest, Inventory& inventory) {
  for (const internal::WalMetadata& log : manifest.logs) {
    inventory.logs.push_back(
        {OpenStored(directory, {FileKind::kWal, log.number, manifest.database}), log});
  }
  for (const internal::FamilyState& family : manifest.families) {
    for (const internal::FileMetadata& table : family.tables) {
      inventory.tables.push_back(
          {OpenStored(directory, {FileKind::kTable, table.number, manifest.database}), table,
           family.id});
    }
  }
}

// Those of the manifest's database or, without one, of the database that has the most.
absl::StatusOr<std::vector<FileName>> UnlistedFiles(Directory& directory,
                                                    const absl::StatusOr<ManifestState>& manifest) {
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<std::string> names, directory.List());
  const auto listed = manifest.ok() ? manifest->ListedFiles() : std::set<internal::FileNumber>();
  std::map<internal::DatabaseId, std::vector<FileName>> by_database;
  for (const std::string& name : names) {
    const std::optional<FileName> file = FileName::Parse(name);
    if (file && !listed.contains(file->number)) by_database[file->database].push_back(*file);
  }
  if (manifest.ok()) return by_database[manifest->database];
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
  return first;
}

// A crash leaves unlisted files beside a sound manifest too, so that alone shows nothing.
bool IsOutdated(const Inventory& inventory, const std::vector<FileName>& unlisted) {
  const auto is_later = [&](const FileName& file) {
    return file.number >= inventory.manifest->next_file_number;
  };
  return (!FirstOpenError(inventory).ok() || inventory.logs.empty()) &&
         std::ranges::any_of(unlisted, is_later);
}

absl::Status AddUnlistedFiles(Directory& directory, Inventory& inventory) {
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<FileName> unlisted,
                          UnlistedFiles(directory, inventory.manifest));
  inventory.follows_manifest = inventory.manifest.ok() && !IsOutdated(inventory, unlisted);
  if (inventory.follows_manifest) return absl::OkStatus();
  for (const FileName& name : unlisted) {
    if (name.kind == FileKind::kWal) inventory.logs.push_back({OpenStored(directory, name)});
    if (name.kind == FileKind::kTable) inventory.tables.push_back({OpenStored(directory, name)});
  }
  std::ranges::sort(inventory.logs, {}, &StoredLog::number);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Inventory> Inventory::Take(const std::filesystem::path& path) {
  AllowAllDescriptors();
  SIFTDB_ASSIGN_OR_RETURN(const auto directory, internal::PosixFileSystem().OpenDirectory(path));
  for (;;) {
    Inventory inventory;
    inventory.manifest_path = directory->path() / internal::kManifestName;
    inventory.manifest = ReadManifest(*directory);
    if (inventory.manifest.ok()) {
      AddListedFiles(*directory, *inventory.manifest, inventory);
    } else if (!IsDamage(inventory.manifest.status())) {
      return inventory.manifest.status();
    }
    // A writer removes a file only after the manifest has stopped listing it.
    if (!FirstOpenError(inventory).ok() && ReadManifest(*directory) != inventory.manifest) continue;
    SIFTDB_RETURN_IF_ERROR(AddUnlistedFiles(*directory, inventory));
    return inventory;
  }
}

uint64_t Inventory::TotalBytes() const {
  uint64_t bytes = 0;
  for (const StoredTable& table : tables) bytes += table.size_bytes();
  for (const StoredLog& log : logs) bytes += log.size_bytes();
  return bytes;
}

std::string Inventory::NameOf(internal::FamilyId family) const {
  if (manifest.ok()) {
    const auto found = std::ranges::find(manifest->families, family, &internal::FamilyState::id);
    if (found != manifest->families.end()) return found->name;
  }
  return family == internal::FamilyId::kDefault ? std::string(kDefaultFamily)
                                                : absl::StrCat("family-", internal::Raw(family));
}

}  // namespace siftdb::tools
