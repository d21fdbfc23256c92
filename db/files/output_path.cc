#include "db/files/output_path.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "db/format/file_names.h"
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

bool IsEmptyDirectory(FileSystem& file_system, const std::filesystem::path& path) {
  const auto directory = file_system.OpenDirectory(path);
  if (!directory.ok()) return false;
  const absl::StatusOr<std::vector<std::string>> names = (*directory)->List();
  return names.ok() && names->empty();
}

// A directory that is already there is itself filled, so that it keeps its owner and its rights.
absl::Status SetAside(FileSystem& file_system, const OutputPath& output,
                      const std::string& temporary) {
  if (const absl::Status moved = output.parent->RenameToNew(output.name, temporary); !moved.ok()) {
    return {moved.code(),
            absl::StrCat(moved.message(), "; to appear whole it is filled under another name, so ",
                         "choose a new directory inside it")};
  }
  if (IsEmptyDirectory(file_system, output.parent->path() / temporary))
    return output.parent->Sync();
  output.parent->RenameToNew(temporary, output.name).IgnoreError();
  return NameTakenError(output.parent->path() / output.name);
}

// Only a database's, as the directory may be the user's. It goes on past those that resist.
absl::Status RemoveFiles(Directory& directory) {
  SIFTDB_ASSIGN_OR_RETURN(const std::vector<std::string> files, directory.List());
  absl::Status outcome;
  for (const std::string& file : files) {
    if (FileName::Parse(file).has_value() || file == kManifestName || file == kNewManifestName)
      outcome.Update(directory.Remove(file));
  }
  return outcome;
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
  SIFTDB_ASSIGN_OR_RETURN(const bool is_taken, place.parent->Has(place.name));
  if (is_taken || place.name.empty() || place.name == "." || place.name == "..")
    return NameTakenError(path);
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

absl::Status MakeWholeDirectory(
    FileSystem& file_system, const std::filesystem::path& path, IfEmpty if_empty,
    absl::FunctionRef<absl::Status(const std::shared_ptr<Directory>&)> fill) {
  SIFTDB_RETURN_IF_ERROR(CheckPath(path));
  const bool is_there = if_empty == IfEmpty::kFill && IsEmptyDirectory(file_system, path);
  SIFTDB_ASSIGN_OR_RETURN(const OutputPath output, is_there
                                                       ? OutputPath::Open(file_system, path)
                                                       : OutputPath::ForNew(file_system, path));
  const std::string temporary = output.TemporaryName();
  const std::filesystem::path temporary_path = output.parent->path() / temporary;
  std::shared_ptr<Directory> directory;  // kept, so that cleaning up needs fewer descriptors
  absl::Status outcome = [&] {
    SIFTDB_RETURN_IF_ERROR(is_there ? SetAside(file_system, output, temporary)
                                    : file_system.CreateDirectories(temporary_path));
    SIFTDB_ASSIGN_OR_RETURN(directory, file_system.OpenDirectory(temporary_path));
    SIFTDB_RETURN_IF_ERROR(fill(directory));
    absl::Status published = output.Publish(temporary);
    if (published.ok()) return published;
    // It may be stuck under its final name, or be there after a power loss, and must stay whole.
    directory = output.parent->Sync().ok()
                    ? file_system.OpenDirectory(temporary_path).value_or(nullptr)
                    : nullptr;
    return published;
  }();
  if (outcome.ok()) return outcome;
  const bool is_cleared = directory != nullptr ? RemoveFiles(*directory).ok()
                                               : IsEmptyDirectory(file_system, temporary_path);
  if (!is_there) {
    output.parent->RemoveDirectory(temporary).IgnoreError();
  } else if (is_cleared && (directory == nullptr || directory->Sync().ok())) {
    output.parent->RenameToNew(temporary, output.name).IgnoreError();
  }
  return outcome;
}

absl::Status DiscardDirectory(FileSystem& file_system, Directory& parent, const std::string& name) {
  const auto directory = file_system.OpenDirectory(parent.path() / name);
  if (absl::IsFailedPrecondition(directory.status())) return absl::OkStatus();
  SIFTDB_RETURN_IF_ERROR(directory.status());
  SIFTDB_RETURN_IF_ERROR(RemoveFiles(**directory));
  return parent.RemoveDirectory(name);
}

}  // namespace siftdb::internal
