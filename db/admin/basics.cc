// The admin calls that only hand on what one part of the engine knows.

#include <filesystem>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "db/api/admin.h"
#include "db/backup/backup_list.h"
#include "db/files/output_path.h"
#include "db/format/file_names.h"
#include "db/format/manifest_state.h"
#include "db/format/wal_format.h"
#include "db/read/key_bounds.h"
#include "table/format/footer.h"
#include "util/base/status.h"
#include "util/filter/library/saved_filter.h"
#include "util/fs/file_system.h"

namespace siftdb::admin {

FileType Identify(std::string_view name, std::string_view head, std::string_view tail) {
  using internal::FileKind;
  static_assert(kSignatureBytes == internal::kWalHeaderBytes);
  // An edit log has a WAL's format, and the reserve has none.
  const auto file = internal::FileName::Parse(name);
  if (file && (file->kind == FileKind::kEditLog || file->kind == FileKind::kReserve))
    return FileType::kBookkeeping;
  // One that is being written has no footer, and may start or end with any bytes at all.
  if (file && file->kind == FileKind::kValues) return FileType::kValues;
  if (HasMagic(tail, internal::kValueFileFormat)) return FileType::kValues;
  if (HasMagic(head, internal::kWalFormat)) return FileType::kLog;
  if (HasMagic(tail, internal::kTableFormat)) return FileType::kTable;
  if (HasMagic(tail, internal::kSavedFilterFormat)) return FileType::kFilter;
  const bool is_list = HasMagic(tail, internal::kManifestFormat) ||
                       HasMagic(tail, internal::kBackupListFormat) ||
                       (name == internal::kManifestName && !head.empty());
  return is_list ? FileType::kBookkeeping : FileType::kUnknown;
}

bool MayStartFilter(std::string_view head) { return !internal::ClaimedKind(head).empty(); }

absl::Status CheckUnlocked(const std::filesystem::path& database) {
  SIFTDB_ASSIGN_OR_RETURN(const auto directory,
                          internal::PosixFileSystem().OpenDirectory(database));
  return directory->Lock(internal::kLockName).status();
}

absl::Status CreateWholeDirectory(
    const std::filesystem::path& target,
    absl::FunctionRef<absl::Status(const std::filesystem::path&)> fill) {
  internal::FileSystem& files = internal::PosixFileSystem();
  SIFTDB_ASSIGN_OR_RETURN(const auto place, internal::OutputPath::ForNew(files, target));
  const std::filesystem::path temporary = place.parent->path() / place.TemporaryName();
  const absl::Cleanup remove = [&] {
    std::error_code ignored;
    std::filesystem::remove_all(temporary, ignored);
  };
  SIFTDB_RETURN_IF_ERROR(files.CreateDirectories(temporary));
  SIFTDB_RETURN_IF_ERROR(fill(temporary));
  return place.Publish(temporary.filename());
}

std::pair<std::string, std::optional<std::string>> RangeOf(const ReadOptions& scan) {
  internal::KeyBounds bounds(scan);
  return {std::move(bounds.lower), std::move(bounds.upper)};
}

}  // namespace siftdb::admin
