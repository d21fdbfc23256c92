#include "tools/io/files/recognise.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "tools/io/files/whole_file.h"

namespace siftdb::tools {
namespace {

using admin::FileType;

// The last eight bytes of their tables. RocksDB's oldest format has LevelDB's.
constexpr uint64_t kLevelDbMagic = 0xdb4775248b80fb57;
constexpr uint64_t kRocksDbMagics[] = {0x88e241b785f4cff7, 0x8242229663bf9564, 0x4f3418eb7a8f13b8,
                                       0x926789d0c5f17873};

struct FileEnds {
  std::string head;
  std::string tail;
};

// Empty for what is not a regular file, or cannot be read.
FileEnds EndsOf(const std::filesystem::path& path) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return {};
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) return {};
  const std::streamoff size = std::min<std::streamoff>(file.tellg(), admin::kSignatureBytes);
  FileEnds ends{std::string(size, '\0'), std::string(size, '\0')};
  file.seekg(0)
      .read(ends.head.data(), size)
      .seekg(-size, std::ios::end)
      .read(ends.tail.data(), size);
  return ends;
}

FileType TypeOf(const std::filesystem::path& path) {
  const FileEnds ends = EndsOf(path);
  return admin::Identify(path.filename().native(), ends.head, ends.tail);
}

// Both keep the name of their manifest in CURRENT, and only RocksDB has an IDENTITY.
std::string StoreIn(const std::filesystem::path& directory) {
  if (!EndsOf(directory / "CURRENT").head.starts_with("MANIFEST-")) return "";
  std::error_code error;
  return std::filesystem::exists(directory / "IDENTITY", error) ? "RocksDB" : "LevelDB";
}

std::string StoreOfTable(const std::string& tail) {
  if (tail.size() < sizeof(uint64_t)) return "";
  uint64_t magic = 0;
  std::memcpy(&magic, &tail[tail.size() - sizeof magic], sizeof magic);
  if (std::ranges::count(kRocksDbMagics, magic) > 0) return "RocksDB";
  return magic == kLevelDbMagic ? "LevelDB" : "";
}

bool IsStoreFileName(const std::string& name) {
  return name == "CURRENT" || name.starts_with("MANIFEST-") || name.starts_with("OPTIONS-") ||
         (absl::ascii_isdigit(name.front()) && name.ends_with(".log"));
}

absl::Status HowToImport(const std::string& what, const std::string& directory) {
  return absl::FailedPreconditionError(
      absl::StrCat(what, ". To copy it: kvtool import ", directory, " NEW_DB"));
}

}  // namespace

absl::Status RefuseOtherStores(const std::filesystem::path& path) {
  if (const std::string store = StoreIn(path); !store.empty())
    return HowToImport(absl::StrCat(path.native(), " is a ", store, " database"), path);
  const std::filesystem::path parent = path.has_parent_path() ? path.parent_path() : ".";
  const std::string around = StoreIn(parent);
  const std::string store = StoreOfTable(EndsOf(path).tail);
  const bool is_its_file =
      !around.empty() && path.has_filename() && IsStoreFileName(path.filename());
  if (store.empty() && !is_its_file) return absl::OkStatus();
  return HowToImport(
      absl::StrCat(path.native(), " is a file of a ", around.empty() ? store : around, " database"),
      around.empty() ? "ITS_DIRECTORY" : parent.native());
}

bool MayBeFilter(const std::filesystem::path& path, std::string_view start) {
  // Its magic is at its end, so a pipe can show only the number of a kind.
  return EndsOf(path).tail.empty() ? admin::MayStartFilter(start)
                                   : TypeOf(path) == FileType::kFilter;
}

absl::Status RefuseDatabaseFile(const std::filesystem::path& path) {
  // A link is written through, and some files are known only by their names.
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(path, error);
  const std::filesystem::path& target = error ? path : real;
  const FileType type = TypeOf(target);
  const bool is_ours = type != FileType::kUnknown && type != FileType::kFilter;
  if (!is_ours && RefuseOtherStores(target).ok()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("will not overwrite ", path.native(),
                                                 ", which is a database's; name another file"));
}

absl::StatusOr<std::optional<FileType>> Recognise(const std::string& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot open ", path, ": ", error.message(), "; check the path"));
  }
  SIFTDB_RETURN_IF_ERROR(RefuseOtherStores(path));
  if (std::filesystem::is_directory(status)) return std::nullopt;
  if (std::filesystem::is_regular_file(status)) {
    SIFTDB_RETURN_IF_ERROR(OpenForReading(path).status());
    const FileType type = TypeOf(path);
    if (type == FileType::kLog || type == FileType::kTable || type == FileType::kValues)
      return type;
    if (path.ends_with(".sst")) return FileType::kTable;
    if (path.ends_with(".wal")) return FileType::kLog;
  }
  return absl::InvalidArgumentError(absl::StrCat(
      path, " is not a table, a log or a database; name a .sst, .wal or .blob file or their ",
      "directory, or for a standalone filter run kvtool filter inspect"));
}

}  // namespace siftdb::tools
