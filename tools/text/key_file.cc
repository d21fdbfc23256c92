#include "tools/text/key_file.h"

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "siftdb/limits.h"
#include "util/status.h"

namespace siftdb::tools {
namespace {

constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

bool StartsWithUtf16Mark(std::string_view line) {
  return line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff");
}

}  // namespace

absl::StatusOr<KeyFile> KeyFile::Open(const std::string& path) {
  if (path == "-") return KeyFile(stdin, "standard input");
  if (std::FILE* file = std::fopen(path.c_str(), "re")) return KeyFile(file, path);
  // To the engine a missing file is lost data; here it is a mistyped name.
  return absl::InvalidArgumentError(internal::SystemError(errno, "open", path).message());
}

absl::StatusOr<bool> KeyFile::Next(std::string& key) {
  while (std::feof(file_.get()) == 0) {
    SIFTDB_RETURN_IF_ERROR(ReadLine(key));
    if (line_number_ == 1 && key.starts_with(kUtf8Mark)) key.erase(0, kUtf8Mark.size());
    if (key.size() > kMaxKeyBytes) {
      return absl::OutOfRangeError(
          AtLine(absl::StrCat("longer than the limit for a key, ", kMaxKeyBytes, " bytes")));
    }
    if (!key.empty()) return true;
  }
  return false;
}

// Keeps only as much of a long line as shows that it is too long.
absl::Status KeyFile::ReadLine(std::string& line) {
  std::FILE* const file = file_.get();
  ++line_number_;
  line.clear();
  int byte = getc_unlocked(file);
  for (; byte != '\n' && byte != '\r' && byte != '\0' && byte != EOF; byte = getc_unlocked(file)) {
    if (line.size() <= kMaxKeyBytes + kUtf8Mark.size()) line += static_cast<char>(byte);
  }
  if (byte == '\r') {
    if (const int next = getc_unlocked(file); next != '\n') std::ungetc(next, file);
  }

  if (std::ferror(file) != 0) return internal::SystemError(errno, "read", name_);
  if (line_number_ == 1 && StartsWithUtf16Mark(line)) {
    return absl::InvalidArgumentError(
        AtLine("the file is in UTF-16; save it as UTF-8, or run iconv -f UTF-16 -t UTF-8 on it"));
  }
  if (byte == '\0') {
    return absl::InvalidArgumentError(
        AtLine("a NUL byte, so the file is in UTF-16 or is not text; save it as UTF-8"));
  }
  return absl::OkStatus();
}

std::string KeyFile::AtLine(std::string_view problem) const {
  return absl::StrCat(name_, ", line ", line_number_, ": ", internal::ToAbsl(problem));
}

}  // namespace siftdb::tools
