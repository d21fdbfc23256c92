#include "db/catalog/manifest_reader.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/format/manifest_edit.h"
#include "db/format/wal_format.h"
#include "db/wal/wal_tail.h"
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

absl::Status ApplyEdits(WalTail& tail, ManifestState& state, uint64_t& offset,
                        EditListener listener) {
  for (;;) {
    offset = tail.offset();
    SIFTDB_ASSIGN_OR_RETURN(const std::optional<WalRecord> record, tail.Next());
    if (!record.has_value()) return absl::OkStatus();
    if (record->type != WalRecordType::kBatch) continue;
    SIFTDB_ASSIGN_OR_RETURN(const ManifestEdit edit, ManifestEdit::Decode(record->body));
    SIFTDB_RETURN_IF_ERROR(state.Check(edit));
    listener(edit);
    state.Apply(edit);
  }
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
    uint64_t offset = 0;
    return state.has_value() ? ApplyEditLog(directory, *state, offset) : absl::OkStatus();
  }));
  return state;
}

absl::Status ApplyEditLog(Directory& directory, ManifestState& state, uint64_t& offset,
                          EditListener listener) {
  if (!state.edit_log.has_value()) return absl::OkStatus();
  const std::string name = state.EditLogName();
  SIFTDB_ASSIGN_OR_RETURN(const auto file, directory.Open(name, ReadMode::kCached));
  const std::filesystem::path path = directory.path() / name;
  const bool is_first = offset == 0;
  WalTail tail(*file, state.edit_log->id, is_first ? kWalHeaderBytes : offset);
  if (is_first) SIFTDB_RETURN_IF_ERROR(InFile(tail.CheckHeader(), path, 0));
  const absl::Status applied = ApplyEdits(tail, state, offset, listener);
  if (!applied.ok() || !is_first) return InFile(applied, path, offset);

  // What was written before the reader came is checked in full. A writer may have gone on since.
  SIFTDB_ASSIGN_OR_RETURN(const bool goes_on, tail.IsClaimedToGoOn());
  if (goes_on && !tail.Next().value_or(std::nullopt).has_value())
    return InFile(absl::DataLossError("synced edits of the manifest are damaged"), path, offset);
  return InFile(state.CheckWhole(), path, 0);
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
