#include "tools/files/whole_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "util/base/process.h"
#include "util/fs/posix/files.h"

namespace siftdb::tools {
namespace {

namespace fs = std::filesystem;
using internal::Descriptor;
using internal::Uninterrupted;

// To the engine a missing file is lost data; here it is a mistyped name.
absl::StatusOr<Descriptor> OpenNamed(const fs::path& path, int flags) {
  absl::StatusOr<Descriptor> opened = Descriptor::Open(AT_FDCWD, path, flags, path);
  if (!opened.ok()) return absl::InvalidArgumentError(opened.status().message());
  return opened;
}

// Absolute, and past any links.
absl::StatusOr<fs::path> RealPath(const std::string& path) {
  std::error_code error;
  fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  if (!error) return real;
  return absl::InvalidArgumentError(absl::StrCat("cannot write ", path, ": ", error.message()));
}

}  // namespace

absl::Status About(const std::string& path, const absl::Status& failure) {
  return {failure.code(), absl::StrCat(path, ": ", failure.message())};
}

absl::StatusOr<std::unique_ptr<internal::ReadableFile>> OpenForReading(const std::string& path) {
  SIFTDB_ASSIGN_OR_RETURN(Descriptor file, Descriptor::Open(AT_FDCWD, path, O_RDONLY, path));
  return internal::NewPosixReadableFile(std::move(file), internal::ReadMode::kCached);
}

absl::StatusOr<std::string> ReadFile(
    const std::string& path, const std::function<bool(std::string_view start)>& wants_rest) {
  SIFTDB_ASSIGN_OR_RETURN(const Descriptor file, OpenNamed(path, O_RDONLY));
  std::string contents;
  std::array<char, 65536> buffer;
  for (;;) {
    const ssize_t count =
        Uninterrupted([&] { return read(file.number(), buffer.data(), buffer.size()); });
    if (count < 0) return absl::InvalidArgumentError(file.Error("read").message());
    if (count == 0) return contents;
    const bool is_start = contents.empty();
    contents.append(buffer.data(), count);
    if (is_start && wants_rest && !wants_rest(contents)) return contents;
  }
}

uint64_t TotalFileBytes(std::span<const fs::path> paths) {
  uint64_t total = 0;
  for (const fs::path& path : paths) {
    if (struct stat about = {}; stat(path.c_str(), &about) == 0) total += about.st_size;
  }
  return total;
}

std::string TemporaryFileName() {
  return absl::StrCat(".siftdb-tmp-", absl::Hex(internal::RandomBits()));
}

absl::Status ReplaceFile(const std::string& path, std::string_view contents) {
  struct stat old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot replace ", path, ": it is not a regular file"));
  }
  if (exists && access(path.c_str(), W_OK) != 0)
    return internal::SystemError(errno, "replace", path);
  SIFTDB_ASSIGN_OR_RETURN(const fs::path real, RealPath(path));
  SIFTDB_ASSIGN_OR_RETURN(const Descriptor directory,
                          OpenNamed(real.parent_path(), O_RDONLY | O_DIRECTORY));

  const std::string temporary = TemporaryFileName();
  SIFTDB_ASSIGN_OR_RETURN(Descriptor created, Descriptor::Open(directory.number(), temporary,
                                                               O_RDWR | O_CREAT | O_EXCL, path));
  absl::Cleanup remove = [&] { unlinkat(directory.number(), temporary.c_str(), 0); };
  if (exists && fchmod(created.number(), old.st_mode & ACCESSPERMS) != 0)
    return created.Error("replace");
  const auto file = internal::NewPosixWritableFile(std::move(created), internal::WriteMode::kPlain);
  SIFTDB_RETURN_IF_ERROR(file->Append(contents, {}));
  SIFTDB_RETURN_IF_ERROR(file->Sync());

  if (renameat(directory.number(), temporary.c_str(), directory.number(),
               real.filename().c_str()) != 0) {
    return internal::SystemError(errno, "replace", path);
  }
  std::move(remove).Cancel();
  return fsync(directory.number()) == 0 ? absl::OkStatus() : directory.Error("sync");
}

absl::StatusOr<Descriptor> LockForUpdate(const std::string& path) {
  SIFTDB_ASSIGN_OR_RETURN(const fs::path real, RealPath(path));
  SIFTDB_ASSIGN_OR_RETURN(Descriptor directory,
                          OpenNamed(real.parent_path(), O_RDONLY | O_DIRECTORY));
  // Some network file systems cannot lock a directory. A lone update is still right on them.
  Uninterrupted([&] { return flock(directory.number(), LOCK_EX); });
  return directory;
}

}  // namespace siftdb::tools
