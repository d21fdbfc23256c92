#include "db/recovery/open_directory.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "db/catalog/manifest.h"
#include "db/catalog/manifest_reader.h"
#include "db/files/live_table.h"
#include "db/files/output_path.h"
#include "db/files/table_cache.h"
#include "db/format/file_names.h"
#include "db/format/settings.h"
#include "db/recovery/preload.h"
#include "db/recovery/set_aside.h"
#include "siftdb/limits.h"
#include "util/base/process.h"
#include "util/base/status.h"
#include "util/kv/entry.h"

namespace siftdb::internal {
namespace {

// After a crash, commits that were acknowledged may be gone: unsynced ones after a power loss, and
// those that skipped the log. No memory holds this many, so their numbers are never given again.
constexpr uint64_t kSequenceGapAfterCrash = uint64_t{1} << 32;

absl::Status CheckOpenOptions(const std::filesystem::path& path, const Options& options) {
  SIFTDB_RETURN_IF_ERROR(CheckPath(path));
  SIFTDB_RETURN_IF_ERROR(CheckFamilyOptions(DefaultFamilyOptions(options)));
  if (options.memory_budget != nullptr &&
      options.memory_budget->limit_bytes() < kMinMemoryBudgetBytes) {
    return absl::InvalidArgumentError(absl::StrCat("memory_budget is ",
                                                   options.memory_budget->limit_bytes(),
                                                   " bytes; it must be at least 4 MiB"));
  }
  if (options.history_age.count() < 0)
    return absl::InvalidArgumentError("history_age is negative; 0 is no bound by age");
  if (options.max_open_files < -1) {
    return absl::InvalidArgumentError(
        absl::StrCat("max_open_files is ", options.max_open_files,
                     "; it must be a count, 0 to share or -1 for no limit"));
  }
  return absl::OkStatus();
}

void ApplyHistoryOptions(const Options& options, HistoryLimits& limits) {
  if (options.history_bytes.given() || options.history_bytes.get() != 0)
    limits.bytes = options.history_bytes;
  if (options.history_age.given() || options.history_age.count() != 0)
    limits.age = options.history_age.get();
}

bool MayCreate(const Options& options) { return options.create_if_missing && !options.read_only; }

absl::Status CheckDirectReads(const Options& options, Directory& directory, const char* name) {
  if (!options.direct_reads) return absl::OkStatus();
  return FileSystem::CheckReadMode(directory, name, ReadMode::kDirect);
}

// `ReadManifest`, held against what the caller expects to find.
absl::StatusOr<std::optional<ManifestState>> ManifestFor(const Options& options,
                                                         Directory& directory) {
  auto manifest = ReadManifest(directory);
  SIFTDB_RETURN_IF_ERROR(manifest.status());
  if (!manifest->has_value() && !MayCreate(options)) return NoDatabaseError(directory.path());
  if (manifest->has_value() && options.error_if_exists) {
    return absl::AlreadyExistsError(
        absl::StrCat("there is already a database at ", directory.path().native()));
  }
  return manifest;
}

absl::StatusOr<OpenedDatabase> OpenForReading(const std::shared_ptr<Directory>& directory,
                                              const Options& options, int threads) {
  SIFTDB_ASSIGN_OR_RETURN(const auto manifest, ManifestFor(options, *directory));
  SIFTDB_RETURN_IF_ERROR(CheckDirectReads(options, *directory, kManifestName));
  const auto tables =
      std::make_shared<TableCache>(directory, manifest->database, options, MayBeListed);
  const std::vector<TableRef> preloaded = PreloadTables(*tables, *manifest, threads);
  SIFTDB_ASSIGN_OR_RETURN(Recovered recovered, RecoverAsFollower(tables));
  FamilySettings& settings = recovered.families.front().settings;
  SIFTDB_ASSIGN_OR_RETURN(settings, settings.With({.merge_operator = options.merge_operator}));
  return OpenedDatabase{std::move(recovered), nullptr};
}

absl::StatusOr<OpenedDatabase> OpenForWriting(FileSystem& file_system,
                                              const std::shared_ptr<Directory>& directory,
                                              const Options& options, int threads) {
  // Once so that a refusal leaves no lock file behind, and once more now that nothing can change.
  SIFTDB_RETURN_IF_ERROR(ManifestFor(options, *directory).status());
  SIFTDB_ASSIGN_OR_RETURN(auto lock, directory->Lock(kLockName));
  SIFTDB_RETURN_IF_ERROR(CheckDirectReads(options, *directory, kLockName));
  SIFTDB_ASSIGN_OR_RETURN(std::optional<ManifestState> found, ManifestFor(options, *directory));
  if (!found.has_value()) found = {.database = static_cast<DatabaseId>(RandomBits())};
  FamilySettings& settings = found->families.at(FamilyId::kDefault).settings;
  SIFTDB_ASSIGN_OR_RETURN(settings, settings.With(DefaultFamilyOptions(options)));
  ApplyHistoryOptions(options, found->history.limits);

  const auto tables =
      std::make_shared<TableCache>(directory, found->database, options, MayBeListed);
  std::vector<TableRef> opened = PreloadTables(*tables, *found, threads);
  SIFTDB_ASSIGN_OR_RETURN(Recovered recovered, Recover(tables, *std::move(found), opened));
  SIFTDB_RETURN_IF_ERROR(recovered.manifest_lag);
  SIFTDB_RETURN_IF_ERROR(SetAsideUnreadableFamilies(recovered));
  if (!recovered.manifest.IsClosed() && Raw(recovered.last_sequence) < Raw(kMaxSequence) / 2)
    recovered.last_sequence = recovered.last_sequence + kSequenceGapAfterCrash;
  if (std::exchange(recovered.manifest.is_version1, false))
    recovered.manifest.history.start = recovered.last_sequence;

  // Until it lists a log, the database is still being created, perhaps by an attempt that died
  // before its syncs. The manifest comes before any other file, or those would look like damage.
  const bool is_new = recovered.manifest.wals.empty();
  if (is_new) {
    SIFTDB_RETURN_IF_ERROR(file_system.CreateDirectories(directory->path()));
    SIFTDB_RETURN_IF_ERROR(Manifest(*directory, tables->file_numbers(), recovered.manifest)
                               .Write({}, Manifest::Turn::kLast));
  }
  return OpenedDatabase{std::move(recovered), std::move(lock), is_new};
}

}  // namespace

absl::StatusOr<OpenedDatabase> OpenDirectory(FileSystem& file_system,
                                             const std::filesystem::path& path,
                                             const Options& options, int threads) {
  SIFTDB_RETURN_IF_ERROR(CheckOpenOptions(path, options));
  auto directory = file_system.OpenDirectory(path);
  if (absl::IsFailedPrecondition(directory.status())) {
    if (!MayCreate(options)) return NoDatabaseError(path);
    SIFTDB_RETURN_IF_ERROR(file_system.CreateDirectories(path));
    directory = file_system.OpenDirectory(path);
  }
  SIFTDB_RETURN_IF_ERROR(directory.status());
  return options.read_only ? OpenForReading(*directory, options, threads)
                           : OpenForWriting(file_system, *directory, options, threads);
}

absl::StatusOr<ManifestState> ReadManifestAt(FileSystem& file_system,
                                             const std::filesystem::path& path) {
  SIFTDB_RETURN_IF_ERROR(CheckPath(path));
  const auto directory = file_system.OpenDirectory(path);
  if (absl::IsFailedPrecondition(directory.status())) return NoDatabaseError(path);
  SIFTDB_RETURN_IF_ERROR(directory.status());
  SIFTDB_ASSIGN_OR_RETURN(std::optional<ManifestState> manifest, ReadManifest(**directory));
  if (!manifest.has_value()) return NoDatabaseError(path);
  return *std::move(manifest);
}

}  // namespace siftdb::internal
