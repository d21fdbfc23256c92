// Changes a database all at once, however many commits that takes. They go to a draft: a directory
// of symbolic links to the database's files, which a writer only ever reads or unlinks. The draft's
// new files then move over, and its manifest last, whose rename is the one step that counts.

#include <filesystem>
#include <set>
#include <system_error>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "db/catalog/manifest.h"
#include "db/catalog/manifest_reader.h"
#include "db/engine/destroy.h"
#include "db/files/file_numbers.h"
#include "db/format/file_names.h"
#include "db/wal/wal_writer.h"
#include "siftdb/db.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<std::vector<std::string>> DataFilesIn(Directory& directory, DatabaseId database) {
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<FileName> files, ListFilesOf(database, directory));
  std::vector<std::string> names;
  for (const FileName& file : files) {
    if (file.kind != FileKind::kReserve) names.push_back(file.ToString());
  }
  return names;
}

absl::Status LinkInto(const fs::path& draft, const std::string& name) {
  std::error_code error;
  fs::create_symlink(fs::path("..") / name, draft / name, error);
  return error ? SystemError(error.value(), "link", draft / name) : absl::OkStatus();
}

absl::Status MoveOutOf(const fs::path& draft, const std::string& name) {
  std::error_code error;
  if (fs::is_symlink(draft / name, error)) return absl::OkStatus();
  if (!error) fs::rename(draft / name, draft.parent_path() / name, error);
  return error ? SystemError(error.value(), "move", draft / name) : absl::OkStatus();
}

absl::Status OpenAndClose(const fs::path& path, const Options& options) {
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, DB::Open(path, options));
  return db->Close();
}

// A manifest counts as stale if a log with records is newer than those that it lists, and a draft
// with history keeps such logs. So the old manifest gets an empty log that is newer still.
absl::StatusOr<FileName> ListLogAfterDraft(Directory& directory, const ManifestState& manifest,
                                           Directory& drafted) {
  SIFTDB_ASSIGN_OR_RETURN(const auto draft, ReadManifest(drafted));
  if (!draft.has_value()) return NoDatabaseError(drafted.path());
  FileNumbers numbers(manifest.database, draft->counters.next_file_number);
  const FileName name = numbers.NewName(FileKind::kWal);
  SIFTDB_ASSIGN_OR_RETURN(const auto log, WalWriter::Create(directory, name, WriteMode::kPlain));
  WalMetadata listed = log->Metadata();
  listed.final_size_bytes = log->size_bytes();
  SIFTDB_RETURN_IF_ERROR(
      Manifest(directory, numbers, manifest).Write({.wals = {listed}}, Manifest::Turn::kLast));
  return name;
}

absl::Status ChangeThrough(const fs::path& draft, const Options& options,
                           absl::FunctionRef<absl::Status(const fs::path&)> change) {
  SIFTDB_ASSIGN_OR_RETURN(const auto directory,
                          PosixFileSystem().OpenDirectory(draft.parent_path()));
  SIFTDB_ASSIGN_OR_RETURN(const auto lock, directory->Lock(kLockName));
  SIFTDB_ASSIGN_OR_RETURN(const auto manifest, ReadManifest(*directory));
  if (!manifest.has_value()) return NoDatabaseError(directory->path());
  const auto remove_draft = [&] {
    std::error_code ignored;
    fs::remove_all(draft, ignored);
  };
  remove_draft();
  const absl::Cleanup remove_at_end = remove_draft;
  SIFTDB_RETURN_IF_ERROR(PosixFileSystem().CreateDirectories(draft));
  SIFTDB_ASSIGN_OR_RETURN(auto old_files, DataFilesIn(*directory, manifest->database));
  for (const std::string& name : old_files) SIFTDB_RETURN_IF_ERROR(LinkInto(draft, name));
  SIFTDB_RETURN_IF_ERROR(LinkInto(draft, kManifestName));

  SIFTDB_RETURN_IF_ERROR(change(draft));
  SIFTDB_ASSIGN_OR_RETURN(const auto drafted, PosixFileSystem().OpenDirectory(draft));
  if (manifest->history.limits.keeps_logs()) {
    SIFTDB_ASSIGN_OR_RETURN(const FileName log, ListLogAfterDraft(*directory, *manifest, *drafted));
    // So that the draft does not give out its number again.
    SIFTDB_RETURN_IF_ERROR(LinkInto(draft, old_files.emplace_back(log.ToString())));
  }
  // But for history, this leaves only empty logs.
  SIFTDB_RETURN_IF_ERROR(OpenAndClose(draft, {.memory_budget = options.memory_budget}));

  SIFTDB_ASSIGN_OR_RETURN(const auto new_files, DataFilesIn(*drafted, manifest->database));
  for (const std::string& name : new_files) SIFTDB_RETURN_IF_ERROR(MoveOutOf(draft, name));
  SIFTDB_RETURN_IF_ERROR(directory->Sync());
  const std::set<std::string> kept(new_files.begin(), new_files.end());
  SIFTDB_RETURN_IF_ERROR(MoveOutOf(draft, kManifestName));
  if (const absl::Status synced = directory->Sync(); !synced.ok()) {
    return {synced.code(),
            absl::StrCat(synced.message(), "; the change is made, but may not be durable")};
  }
  // A file that stays is only clutter, and the next open removes it.
  for (const std::string& name : old_files) {
    if (!kept.contains(name)) directory->Remove(name).IgnoreError();
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace siftdb::internal

absl::Status siftdb::admin::ChangeWholeDatabase(
    const std::filesystem::path& draft, const Options& options,
    absl::FunctionRef<absl::Status(const std::filesystem::path&)> change) {
  if (!options.create_if_missing) return internal::ChangeThrough(draft, options, change);
  // Tables that a crash left in a directory without a manifest would look like damage.
  const std::filesystem::path path = draft.parent_path();
  absl::Status outcome = internal::OpenAndClose(path, {.error_if_exists = true});
  if (!outcome.ok() && !absl::IsResourceExhausted(outcome)) return outcome;
  if (outcome.ok()) outcome = internal::ChangeThrough(draft, options, change);
  if (outcome.ok()) return outcome;
  // With something else in it, the directory itself stays.
  std::error_code ignored;
  std::filesystem::create_directory(draft, ignored);
  // Another writer may have had it between the steps.
  const auto has_commits = [&] {
    const auto db = DB::Open(path, {.read_only = true});
    return db.ok() && (*db)->LastSequence() != SequenceNumber{};
  };
  internal::DestroyDatabase(path, internal::PosixFileSystem(), has_commits).IgnoreError();
  std::filesystem::remove(draft, ignored);
  return outcome;
}
