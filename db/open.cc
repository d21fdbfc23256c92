#include "db/open.h"

#include "absl/strings/str_cat.h"
#include "db/engine.h"
#include "db/place.h"
#include "db/recovery/survey.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

absl::Status CheckOptions(const std::filesystem::path& path, const Options& options) {
  SIFTDB_RETURN_IF_ERROR(CheckPath(path));
  SIFTDB_RETURN_IF_ERROR(CheckFamilyOptions(DefaultFamilyOptions(options)));
  if (options.memory_budget != nullptr &&
      options.memory_budget->limit_bytes() < kMinMemoryBudgetBytes) {
    return absl::InvalidArgumentError(absl::StrCat("memory_budget is ",
                                                   options.memory_budget->limit_bytes(),
                                                   " bytes; it must be at least 4 MiB"));
  }
  if (options.max_open_files < 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("max_open_files is ", options.max_open_files, "; it must not be negative"));
  }
  return absl::OkStatus();
}

bool MayCreate(const Options& options) { return options.create_if_missing && !options.read_only; }

absl::Status CheckDirectReads(const Options& options, Directory& directory, const char* name) {
  if (!options.direct_reads) return absl::OkStatus();
  return FileSystem::CheckReadMode(directory, name, ReadMode::kDirect);
}

// `Survey`, held against what the caller expects to find.
absl::StatusOr<std::optional<ManifestState>> SurveyFor(const Options& options,
                                                       Directory& directory) {
  auto manifest = Survey(directory);
  SIFTDB_RETURN_IF_ERROR(manifest.status());
  if (!manifest->has_value() && !MayCreate(options)) return NoDatabaseError(directory.path());
  if (manifest->has_value() && options.error_if_exists) {
    return absl::AlreadyExistsError(
        absl::StrCat("there is already a database at ", directory.path().native()));
  }
  return manifest;
}

absl::StatusOr<std::shared_ptr<Engine>> OpenForReading(const std::shared_ptr<Directory>& directory,
                                                       const Options& options,
                                                       Environment environment) {
  const auto manifest = SurveyFor(options, *directory);
  SIFTDB_RETURN_IF_ERROR(manifest.status());
  SIFTDB_RETURN_IF_ERROR(CheckDirectReads(options, *directory, kManifestName));
  SIFTDB_ASSIGN_OR_RETURN(Recovered recovered, RecoverWithoutLock(std::make_shared<TableStore>(
                                                   directory, (*manifest)->database, options)));
  FamilySettings& settings = recovered.families.front().settings;
  SIFTDB_ASSIGN_OR_RETURN(settings, settings.WithOperator(options.merge_operator));
  return std::make_shared<Engine>(recovered, nullptr, options, std::move(environment));
}

absl::StatusOr<std::shared_ptr<Engine>> OpenForWriting(const std::shared_ptr<Directory>& directory,
                                                       const Options& options,
                                                       Environment environment) {
  // Once so that a refusal leaves no lock file behind, and once more now that nothing can change.
  SIFTDB_RETURN_IF_ERROR(SurveyFor(options, *directory).status());
  SIFTDB_ASSIGN_OR_RETURN(auto lock, directory->Lock(kLockName));
  SIFTDB_RETURN_IF_ERROR(CheckDirectReads(options, *directory, kLockName));
  const auto found = SurveyFor(options, *directory);
  SIFTDB_RETURN_IF_ERROR(found.status());

  const bool is_new = !found->has_value();
  ManifestState manifest = found->value_or(ManifestState{});
  if (is_new) manifest.database = static_cast<DatabaseId>(RandomBits());
  FamilySettings& settings = manifest.families.front().settings;
  SIFTDB_ASSIGN_OR_RETURN(settings, settings.ReplacedBy(DefaultFamilyOptions(options)));
  const auto store = std::make_shared<TableStore>(directory, manifest.database, options);
  SIFTDB_ASSIGN_OR_RETURN(Recovered recovered, Recover(store, std::move(manifest)));
  // Until it lists a log, the database is still being created, perhaps by an attempt that died
  // before its syncs. The manifest comes before any other file, or those would look like damage.
  if (recovered.manifest.logs.empty()) {
    SIFTDB_RETURN_IF_ERROR(environment.file_system->CreateDirectories(directory->path()));
    SIFTDB_RETURN_IF_ERROR(Manifest(*directory, recovered.manifest).Update([](ManifestState&) {}));
  }

  auto engine = std::make_shared<Engine>(std::exchange(recovered, {}), std::move(lock), options,
                                         std::move(environment));
  absl::Status started = engine->Start();
  if (!started.ok() && (is_new || !absl::IsResourceExhausted(started))) return started;
  SIFTDB_RETURN_IF_ERROR(engine->executor().TakeFailure());
  return engine;
}

}  // namespace

// `DB`'s constructor is private to all but this.
struct HandleMaker {
  static std::unique_ptr<DB> For(const std::shared_ptr<Engine>& engine) {
    return std::unique_ptr<DB>(new DB(engine));
  }
};

absl::StatusOr<std::unique_ptr<DB>> OpenDatabase(const std::filesystem::path& path,
                                                 const Options& options, Environment environment) {
  SIFTDB_RETURN_IF_ERROR(CheckOptions(path, options));
  FileSystem& file_system = *environment.file_system;
  auto directory = file_system.OpenDirectory(path);
  if (absl::IsFailedPrecondition(directory.status())) {
    if (!MayCreate(options)) return NoDatabaseError(path);
    SIFTDB_RETURN_IF_ERROR(file_system.CreateDirectories(path));
    directory = file_system.OpenDirectory(path);
  }
  SIFTDB_RETURN_IF_ERROR(directory.status());

  const auto open = options.read_only ? OpenForReading : OpenForWriting;
  SIFTDB_ASSIGN_OR_RETURN(const auto engine, open(*directory, options, std::move(environment)));
  return HandleMaker::For(engine);
}

absl::StatusOr<Options> ReadStoredOptions(const std::filesystem::path& path,
                                          FileSystem& file_system, Options options) {
  SIFTDB_RETURN_IF_ERROR(CheckPath(path));
  const auto directory = file_system.OpenDirectory(path);
  if (absl::IsFailedPrecondition(directory.status())) return NoDatabaseError(path);
  SIFTDB_RETURN_IF_ERROR(directory.status());
  const auto manifest = Survey(**directory);
  SIFTDB_RETURN_IF_ERROR(manifest.status());
  if (!manifest->has_value()) return NoDatabaseError(path);
  SIFTDB_ASSIGN_OR_RETURN(
      const FamilySettings settings,
      (*manifest)->families.front().settings.WithOperator(options.merge_operator));
  SetDefaultFamilyOptions(settings.options, options);
  return options;
}

}  // namespace siftdb::internal
