#include "db/files/output_path.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "util/base/process.h"
#include "util/base/status.h"
#include "util/fs/paths.h"

namespace siftdb::internal {
namespace {

// The parent and the name.
std::pair<std::filesystem::path, std::string> SplitPath(const std::filesystem::path& path) {
  const std::filesystem::path whole = path.has_filename() ? path : path.parent_path();
  return {whole.has_parent_path() ? whole.parent_path() : ".", whole.filename()};
}

}  // namespace

absl::Status CheckPath(const std::filesystem::path& path) {
  if (!path.empty() && path.native().find('\0') == std::string::npos) return absl::OkStatus();
  return absl::InvalidArgumentError("the path is empty or holds a NUL byte");
}

absl::StatusOr<OutputPath> OutputPath::Open(FileSystem& file_system,
                                            const std::filesystem::path& path) {
  SIFTDB_RETURN_IF_ERROR(CheckPath(path));
  auto [parent_path, name] = SplitPath(path);
  SIFTDB_ASSIGN_OR_RETURN(std::shared_ptr<Directory> parent,
                          file_system.OpenDirectory(parent_path));
  return OutputPath{std::move(parent), std::move(name)};
}

absl::StatusOr<OutputPath> OutputPath::ForNew(FileSystem& file_system,
                                              const std::filesystem::path& path) {
  SIFTDB_RETURN_IF_ERROR(CheckPath(path));
  SIFTDB_RETURN_IF_ERROR(file_system.CreateDirectories(SplitPath(path).first));
  SIFTDB_ASSIGN_OR_RETURN(OutputPath place, Open(file_system, path));
  SIFTDB_ASSIGN_OR_RETURN(std::vector<std::string> taken, place.parent->List());
  taken.insert(taken.end(), {"", ".", ".."});
  if (std::ranges::count(taken, place.name) > 0) return NameTakenError(path);
  return place;
}

std::string OutputPath::TemporaryName() const {
  // Cut so that it is a legal name if this place's is.
  return absl::StrFormat("%s.siftdb-tmp-%016x", name.substr(0, 200), RandomBits());
}

absl::Status OutputPath::Publish(const std::string& temporary_name) const {
  SIFTDB_RETURN_IF_ERROR(parent->RenameToNew(temporary_name, name));
  absl::Status synced = parent->Sync();
  if (!synced.ok()) parent->RenameToNew(name, temporary_name).IgnoreError();
  return synced;
}

}  // namespace siftdb::internal
