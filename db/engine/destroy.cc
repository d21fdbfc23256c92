#include "db/engine/destroy.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "db/catalog/manifest_reader.h"
#include "db/files/output_path.h"
#include "db/format/file_names.h"
#include "db/format/manifest_state.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

struct OwnFiles {
  std::vector<std::string> listed_wals;
  std::vector<std::string> others;
};

// The tables and logs, or nothing if there is no database. Without a manifest to say whose they
// are, it is all that have such names.
absl::StatusOr<std::optional<OwnFiles>> NumberedFiles(Directory& directory) {
  const absl::StatusOr<std::optional<ManifestState>> manifest = ReadManifest(directory);
  if (!manifest.ok() && !absl::IsDataLoss(manifest.status())) return manifest.status();
  if (manifest.ok() && !manifest->has_value()) return std::nullopt;
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<std::string> names, directory.List());
  OwnFiles own;
  for (const std::string& name : names) {
    const std::optional<FileName> file = FileName::Parse(name);
    if (!file.has_value() || (manifest.ok() && file->database != (*manifest)->database)) continue;
    const bool is_listed_wal = manifest.ok() && (*manifest)->wals.contains(file->number);
    (is_listed_wal ? own.listed_wals : own.others).push_back(name);
  }
  return own;
}

absl::Status RemoveDurably(Directory& directory, const std::vector<std::string>& names) {
  for (const std::string& name : names) SIFTDB_RETURN_IF_ERROR(directory.Remove(name));
  return directory.Sync();
}

}  // namespace

absl::Status DestroyDatabase(const std::filesystem::path& path, FileSystem& file_system,
                             absl::FunctionRef<bool()> is_wanted) {
  SIFTDB_RETURN_IF_ERROR(CheckPath(path));
  const auto opened = file_system.OpenDirectory(path);
  if (absl::IsFailedPrecondition(opened.status())) return absl::OkStatus();
  SIFTDB_RETURN_IF_ERROR(opened.status());
  Directory& directory = **opened;

  // Once so that a refusal leaves no lock file behind, and once more now that nothing can change.
  auto files = NumberedFiles(directory);
  if (!files.ok() || !files->has_value()) return files.status();
  SIFTDB_ASSIGN_OR_RETURN(const auto lock, directory.Lock(kLockName));
  if (is_wanted()) return absl::OkStatus();
  files = NumberedFiles(directory);
  SIFTDB_RETURN_IF_ERROR(files.status());

  // Without a log it does not open, whereas a missing table costs only its family.
  OwnFiles own = files->value_or(OwnFiles());
  SIFTDB_RETURN_IF_ERROR(RemoveDurably(directory, own.listed_wals));
  own.others.insert(own.others.end(), {kNewManifestName, kLockName});
  SIFTDB_RETURN_IF_ERROR(RemoveDurably(directory, own.others));
  SIFTDB_RETURN_IF_ERROR(RemoveDurably(directory, {kManifestName}));

  // It may hold other files, or be a mount point or a link.
  if (const auto place = OutputPath::Open(file_system, path); place.ok())
    place->parent->RemoveDirectory(place->name).IgnoreError();
  return absl::OkStatus();
}

}  // namespace siftdb::internal
