#include "db/recovery/survey.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

bool IsOurs(const std::string& name) { return FileName::Parse(name).has_value(); }

// LevelDB and RocksDB keep a file named CURRENT.
bool IsOfAStore(const std::string& name) {
  return name.ends_with(".sst") || name.ends_with(".ldb") || name == "CURRENT" ||
         name == kManifestName;
}

absl::StatusOr<ManifestState> DecodeManifest(const Directory& directory, std::string_view bytes) {
  absl::StatusOr<ManifestState> state = ManifestState::Decode(bytes);
  SIFTDB_RETURN_IF_ERROR(InFile(state.status(), directory.path() / kManifestName, 0));
  return state;
}

}  // namespace

absl::StatusOr<std::optional<ManifestState>> Survey(Directory& directory) {
  // Listed first: a writer that is creating the database makes the manifest before any other file.
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<std::string> names, directory.List());
  const bool has_our_files = std::ranges::any_of(names, IsOurs);
  const absl::StatusOr<std::string> bytes = ReadWholeFile(directory, kManifestName);
  if (bytes.ok() && (has_our_files || HasMagic(*bytes, kManifestFormat))) {
    SIFTDB_ASSIGN_OR_RETURN(ManifestState state, DecodeManifest(directory, *bytes));
    const auto is_its_file = [&](const std::string& name) {
      return IsOurs(name) && FileName::Parse(name)->database == state.database;
    };
    if (!has_our_files || std::ranges::any_of(names, is_its_file)) return state;
    return InFile(
        absl::DataLossError("the manifest is of another database than the files beside it"),
        directory.path() / kManifestName, 0);
  }
  if (!bytes.ok() && (has_our_files || !absl::IsDataLoss(bytes.status()))) return bytes.status();

  if (const auto foreign = std::ranges::find_if(names, IsOfAStore); foreign != names.end()) {
    return absl::FailedPreconditionError(absl::StrCat(directory.path().native(),
                                                      " is not a siftdb database: it holds ",
                                                      *foreign, " and no siftdb manifest"));
  }
  return std::nullopt;
}

absl::Status NoDatabaseError(const std::filesystem::path& path) {
  return absl::FailedPreconditionError(absl::StrCat("there is no database at ", path.native()));
}

}  // namespace siftdb::internal
