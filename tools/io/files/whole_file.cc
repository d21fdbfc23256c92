#include "tools/io/files/whole_file.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "db/api/admin.h"

namespace siftdb::tools {
namespace {

namespace fs = std::filesystem;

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

absl::StatusOr<OpenFile> OpenForReading(const std::string& path) {
  if (OpenFile file(std::fopen(path.c_str(), "re")); file != nullptr) return file;
  return absl::InvalidArgumentError(admin::SystemError(errno, "open", path).message());
}

absl::StatusOr<std::string> ReadFile(
    const std::string& path, const std::function<bool(std::string_view start)>& wants_rest) {
  SIFTDB_ASSIGN_OR_RETURN(const OpenFile file, OpenForReading(path));
  std::string contents;
  std::array<char, 65536> buffer;
  for (;;) {
    const ssize_t count = read(fileno(file.get()), buffer.data(), buffer.size());
    if (count < 0)
      return absl::InvalidArgumentError(admin::SystemError(errno, "read", path).message());
    if (count == 0) return contents;
    const bool is_start = contents.empty();
    contents.append(buffer.data(), count);
    if (is_start && wants_rest && !wants_rest(contents)) return contents;
  }
}

uint64_t BytesAt(const fs::path& path) {
  std::error_code error;
  if (const uint64_t bytes = fs::file_size(path, error); !error) return bytes;
  uint64_t total = 0;
  for (fs::directory_iterator it(path, error); it != fs::directory_iterator();
       it.increment(error)) {
    if (it->path().extension() == ".sst" || it->path().extension() == ".wal") total += BytesAt(*it);
  }
  return total;
}

bool IsWithin(const fs::path& path, const fs::path& directory) {
  const auto real = [](const fs::path& given) {
    return (RealPath(given).value_or(given) / "").native();
  };
  return real(path).starts_with(real(directory));
}

absl::Status WithScratchDirectory(const fs::path& path, absl::FunctionRef<absl::Status()> work) {
  std::error_code error;
  fs::remove_all(path, error);
  if (fs::create_directory(path, error); error)
    return admin::SystemError(error.value(), "create", path);
  const absl::Cleanup remove = [&] { fs::remove_all(path, error); };
  return work();
}

absl::Status ReplaceFile(const std::string& path, std::string_view contents) {
  struct stat old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot replace ", path, ": it is not a regular file"));
  }
  if (exists && access(path.c_str(), W_OK) != 0) return admin::SystemError(errno, "replace", path);
  SIFTDB_ASSIGN_OR_RETURN(const fs::path real, RealPath(path));
  SIFTDB_ASSIGN_OR_RETURN(const OpenFile directory, OpenForReading(real.parent_path()));
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const fs::path temporary =
      real.parent_path() / absl::StrCat(".siftdb-tmp-", absl::Hex(getpid()), absl::Hex(now));
  const OpenFile file(std::fopen(temporary.c_str(), "wxe"));
  if (file == nullptr) return admin::SystemError(errno, "create", path);
  absl::Cleanup remove = [&] { unlink(temporary.c_str()); };
  if ((exists && fchmod(fileno(file.get()), old.st_mode & ACCESSPERMS) != 0) ||
      std::fwrite(contents.data(), 1, contents.size(), file.get()) != contents.size() ||
      std::fflush(file.get()) != 0 || TEMP_FAILURE_RETRY(fsync(fileno(file.get()))) != 0 ||
      std::rename(temporary.c_str(), real.c_str()) != 0) {
    return admin::SystemError(errno, "write", path);
  }
  std::move(remove).Cancel();
  if (TEMP_FAILURE_RETRY(fsync(fileno(directory.get()))) == 0) return absl::OkStatus();
  return admin::SystemError(errno, "sync", real.parent_path());
}

absl::StatusOr<OpenFile> LockForUpdate(const std::string& path) {
  SIFTDB_ASSIGN_OR_RETURN(const fs::path real, RealPath(path));
  SIFTDB_ASSIGN_OR_RETURN(OpenFile directory, OpenForReading(real.parent_path()));
  // Some network file systems cannot lock a directory. A lone update is still right on them.
  flock(fileno(directory.get()), LOCK_EX);
  return directory;
}

}  // namespace siftdb::tools
