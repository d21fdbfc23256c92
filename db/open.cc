#include "db/open.h"

#include "absl/strings/str_cat.h"
#include "db/engine.h"
#include "db/recovery/survey.h"
#include "util/status.h"

namespace siftdb::internal {
namespace {

absl::Status CheckOptions(const std::filesystem::path& path, const Options& options) {
  if (path.empty() || path.native().find('\0') != std::string::npos) {
    return absl::InvalidArgumentError("the database's path is empty or holds a NUL byte");
  }
  if (options.write_buffer_size < kMinWriteBufferBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "write_buffer_size is ", options.write_buffer_size, "; it must be at least 64 KiB"));
  }
  // Written so that NaN fails.
  if (!(options.filter_bits_per_key >= 0 && options.filter_bits_per_key <= kMaxFilterBitsPerKey)) {
    return absl::InvalidArgumentError(
        absl::StrCat("filter_bits_per_key is ", options.filter_bits_per_key,
                     "; it must be from 0 to ", kMaxFilterBitsPerKey));
  }
  if (options.max_open_files < 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("max_open_files is ", options.max_open_files, "; it must not be negative"));
  }
  return absl::OkStatus();
}

bool MayCreate(const Options& options) { return options.create_if_missing && !options.read_only; }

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

absl::StatusOr<Recovered> RecoverOnce(const std::shared_ptr<Directory>& directory,
                                      const Options& options) {
  const auto manifest = SurveyFor(options, *directory);
  SIFTDB_RETURN_IF_ERROR(manifest.status());
  return Recover(directory, **manifest, options);
}

// A writer may remove or extend files while they are being read, which looks like damage. Real
// damage is the same every time.
absl::StatusOr<Recovered> RecoverWithoutLock(const std::shared_ptr<Directory>& directory,
                                             const Options& options) {
  constexpr int kMaxAttempts = 100;
  absl::Status earlier;
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    absl::StatusOr<Recovered> recovered = RecoverOnce(directory, options);
    const bool maybe_raced =
        absl::IsDataLoss(recovered.status()) || absl::IsAborted(recovered.status());
    if (!maybe_raced || recovered.status() == earlier) return recovered;
    earlier = recovered.status();
  }
  return absl::UnavailableError(
      absl::StrCat("a writer changes ", directory->path().native(), " faster than it can be read"));
}

absl::StatusOr<std::unique_ptr<Engine>> OpenForWriting(const std::shared_ptr<Directory>& directory,
                                                       const Options& options,
                                                       Environment environment) {
  // Once so that a refusal leaves no lock file behind, and once more now that nothing can change.
  SIFTDB_RETURN_IF_ERROR(SurveyFor(options, *directory).status());
  SIFTDB_ASSIGN_OR_RETURN(auto lock, directory->Lock(kLockName));
  const auto found = SurveyFor(options, *directory);
  SIFTDB_RETURN_IF_ERROR(found.status());

  const bool is_new = !found->has_value();
  ManifestState manifest = found->value_or(ManifestState{});
  if (is_new) manifest.database = static_cast<DatabaseId>(RandomBits());
  manifest.families.front().settings.filter_bits_per_key = options.filter_bits_per_key;
  SIFTDB_ASSIGN_OR_RETURN(Recovered recovered, Recover(directory, std::move(manifest), options));
  // Until it lists a log, the database is still being created, perhaps by an attempt that died
  // before its syncs. The manifest comes before any other file, or those would look like damage.
  if (recovered.manifest.logs.empty()) {
    SIFTDB_RETURN_IF_ERROR(environment.file_system->CreateDirectories(directory->path()));
    SIFTDB_RETURN_IF_ERROR(Manifest(*directory, recovered.manifest).Update([](ManifestState&) {}));
  }

  auto engine = std::make_unique<Engine>(std::move(recovered), std::move(lock), options,
                                         std::move(environment));
  const absl::Status started = engine->Start();
  if (!started.ok() && (is_new || !absl::IsResourceExhausted(started))) return started;
  return engine;
}

}  // namespace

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

  if (options.read_only) {
    SIFTDB_ASSIGN_OR_RETURN(Recovered recovered, RecoverWithoutLock(*directory, options));
    return std::make_unique<DB>(
        std::make_unique<Engine>(std::move(recovered), nullptr, options, std::move(environment)));
  }
  SIFTDB_ASSIGN_OR_RETURN(auto engine, OpenForWriting(*directory, options, std::move(environment)));
  return std::make_unique<DB>(std::move(engine));
}

absl::StatusOr<Options> ReadStoredOptions(const std::filesystem::path& path,
                                          FileSystem& file_system) {
  Options options;
  SIFTDB_RETURN_IF_ERROR(CheckOptions(path, options));
  const auto directory = file_system.OpenDirectory(path);
  if (absl::IsFailedPrecondition(directory.status())) return NoDatabaseError(path);
  SIFTDB_RETURN_IF_ERROR(directory.status());
  const auto manifest = Survey(**directory);
  SIFTDB_RETURN_IF_ERROR(manifest.status());
  if (!manifest->has_value()) return NoDatabaseError(path);
  options.filter_bits_per_key = (*manifest)->families.front().settings.filter_bits_per_key;
  return options;
}

}  // namespace siftdb::internal
