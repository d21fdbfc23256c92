#include "db/catalog/manifest_reader.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/format/manifest_edit.h"
#include "db/format/wal_format.h"
#include "db/wal/wal_scanner.h"
#include "util/base/envelope.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

bool IsOurs(const std::string& name) { return FileName::Parse(name).has_value(); }

// LevelDB and RocksDB keep a file named CURRENT.
bool IsOfAStore(const std::string& name) {
  return name.ends_with(".sst") || name.ends_with(".ldb") || name == "CURRENT" ||
         name == kManifestName;
}

absl::StatusOr<std::optional<ManifestState>> ReadWholeManifest(Directory& directory) {
  // Listed first: a writer that is creating the database makes the manifest before any other file.
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<std::string> names, directory.List());
  const bool has_our_files = std::ranges::any_of(names, IsOurs);
  const absl::StatusOr<std::string> bytes = ReadWholeFile(directory, kManifestName);
  if (bytes.ok() && (has_our_files || HasMagic(*bytes, kManifestFormat))) {
    const std::filesystem::path path = directory.path() / kManifestName;
    absl::StatusOr<ManifestState> state = ManifestState::Decode(*bytes);
    SIFTDB_RETURN_IF_ERROR(InFile(state.status(), path, 0));
    const auto is_its_file = [&](const std::string& name) {
      return IsOurs(name) && FileName::Parse(name)->database == state->database;
    };
    if (!has_our_files || std::ranges::any_of(names, is_its_file)) return *std::move(state);
    return InFile(
        absl::DataLossError("the manifest is of another database than the files beside it"), path,
        0);
  }
  if (!bytes.ok() && (has_our_files || !absl::IsDataLoss(bytes.status()))) return bytes.status();

  if (const auto foreign = std::ranges::find_if(names, IsOfAStore); foreign != names.end()) {
    return absl::FailedPreconditionError(absl::StrCat(directory.path().native(),
                                                      " is not a siftdb database: it holds ",
                                                      *foreign, " and no siftdb manifest"));
  }
  return std::nullopt;
}

absl::Status ReadEdits(Directory& directory, ManifestState& state) {
  const std::string name =
      FileName{FileKind::kEditLog, state.edit_log->number, state.database}.ToString();
  SIFTDB_ASSIGN_OR_RETURN(const std::string log, ReadWholeFile(directory, name));
  const std::filesystem::path path = directory.path() / name;
  SIFTDB_RETURN_IF_ERROR(ApplyEditLog(log, path, state));
  return InFile(state.CheckWhole(), path, 0);
}

}  // namespace

absl::Status ReadBesideWriter(absl::FunctionRef<absl::Status()> read) {
  for (absl::Status earlier;;) {
    absl::Status outcome = read();
    if (!absl::IsDataLoss(outcome) || outcome == earlier) return outcome;
    earlier = std::move(outcome);
  }
}

absl::StatusOr<std::optional<ManifestState>> ReadManifest(Directory& directory) {
  std::optional<ManifestState> state;
  SIFTDB_RETURN_IF_ERROR(ReadBesideWriter([&] {
    SIFTDB_ASSIGN_OR_RETURN(state, ReadWholeManifest(directory));
    return state.has_value() && state->edit_log.has_value() ? ReadEdits(directory, *state)
                                                            : absl::OkStatus();
  }));
  return state;
}

absl::Status ApplyEditLog(std::string_view log, const std::filesystem::path& path,
                          ManifestState& state) {
  absl::StatusOr<WalScanner> scanner = WalScanner::Open(log, state.edit_log->id);
  SIFTDB_RETURN_IF_ERROR(InFile(scanner.status(), path, 0));
  uint64_t offset = scanner->offset();
  for (; const std::optional<WalRecord> record = scanner->Next(); offset = scanner->offset()) {
    if (record->type != WalRecordType::kBatch) continue;
    const absl::StatusOr<ManifestEdit> edit = ManifestEdit::Decode(record->body);
    SIFTDB_RETURN_IF_ERROR(InFile(edit.ok() ? state.Check(*edit) : edit.status(), path, offset));
    state.Apply(*edit);
  }
  if (scanner->SyncedBytesClaimedAhead() <= offset) return absl::OkStatus();
  return InFile(absl::DataLossError("synced edits of the manifest are damaged"), path, offset);
}

bool MayBeListed(Directory& directory, FileNumber number) {
  const auto state = ReadManifest(directory);
  return !state.ok() || !state->has_value() || (*state)->ListedFiles().contains(number);
}

absl::StatusOr<std::vector<FileName>> ListFilesOf(DatabaseId database, Directory& directory) {
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<std::string> names, directory.List());
  std::vector<FileName> files;
  for (const std::string& name : names) {
    const std::optional<FileName> file = FileName::Parse(name);
    if (file.has_value() && file->database == database) files.push_back(*file);
  }
  return files;
}

absl::Status NoDatabaseError(const std::filesystem::path& path) {
  return absl::FailedPreconditionError(absl::StrCat("there is no database at ", path.native()));
}

absl::Status DatabaseGoneError(const std::filesystem::path& path) {
  return absl::FailedPreconditionError(
      absl::StrCat("the database that was opened at ", path.native(), " is gone"));
}

}  // namespace siftdb::internal
