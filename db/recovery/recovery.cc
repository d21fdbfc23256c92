#include "db/recovery/recovery.h"

#include <algorithm>

#include "db/recovery/replay.h"
#include "util/status.h"

namespace siftdb::internal {
namespace {

absl::StatusOr<std::vector<FileName>> ListOwnFiles(Directory& directory, DatabaseId database) {
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<std::string> names, directory.List());
  std::vector<FileName> own;
  for (const std::string& name : names) {
    const std::optional<FileName> file = FileName::Parse(name);
    if (file.has_value() && file->database == database) own.push_back(*file);
  }
  return own;
}

absl::Status WrongManifest(const Directory& directory, absl::string_view reason) {
  return InFile(absl::DataLossError(reason), directory.path() / kManifestName, 0);
}

absl::StatusOr<std::shared_ptr<const Version>> OpenTables(const FamilyState& family,
                                                          TableStore& store) {
  Levels levels;
  for (const ListedTable& listed : family.tables) {
    SIFTDB_ASSIGN_OR_RETURN(TableRef table, store.Open(listed));
    levels[listed.level].push_back(std::move(table));
  }
  if (!std::all_of(levels.begin() + 1, levels.end(), IsRun)) {
    return WrongManifest(store.directory(), "the tables of a level overlap");
  }
  return std::make_shared<Version>(std::move(levels));
}

}  // namespace

absl::StatusOr<Recovered> Recover(const std::shared_ptr<Directory>& directory,
                                  ManifestState manifest, const Options& options) {
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<FileName> files,
                          ListOwnFiles(*directory, manifest.database));
  Recovered recovered;
  for (const FileName& file : files) {
    // Only the very first manifest has no logs, and nothing is flushed until it has been replaced.
    if (manifest.logs.empty() && file.kind == FileKind::kTable) {
      return WrongManifest(*directory, "the manifest is older than the tables beside it");
    }
    recovered.last_file_seen = std::max(recovered.last_file_seen, file.number);
  }

  recovered.store = std::make_shared<TableStore>(directory, manifest.database, options);
  SIFTDB_ASSIGN_OR_RETURN(recovered.version,
                          OpenTables(manifest.families.front(), *recovered.store));
  recovered.memtable = std::make_shared<Memtable>(options.write_buffer_size);
  SIFTDB_RETURN_IF_ERROR(ReplayLogs(*directory, manifest, *recovered.memtable));
  recovered.manifest = std::move(manifest);
  return recovered;
}

void RemoveLeftovers(const Manifest& manifest, const TableStore& store) {
  const absl::StatusOr<std::vector<FileName>> files =
      ListOwnFiles(store.directory(), manifest.database());
  if (!files.ok()) return;
  for (const FileName& file : manifest.Unlisted(*files)) {
    if (!store.IsInUse(file.number)) store.directory().Remove(file.ToString()).IgnoreError();
  }
}

}  // namespace siftdb::internal
