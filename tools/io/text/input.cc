#include "tools/io/text/input.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "siftdb/limits.h"

namespace siftdb::tools {
namespace {

bool IsLineEnd(char byte) { return byte == '\n' || byte == '\r'; }

}  // namespace

absl::StatusOr<Input> Input::Open(const std::string& path) {
  SIFTDB_ASSIGN_OR_RETURN(OpenFile file, path == "-" ? OpenFile(stdin) : OpenForReading(path));
  Input input(std::move(file), path == "-" ? "standard input" : path);
  SIFTDB_RETURN_IF_ERROR(input.Fill(2));
  if (input.unread().starts_with("\xff\xfe") || input.unread().starts_with("\xfe\xff")) {
    return input.Error(
        "the file is in UTF-16; save it as UTF-8, or run iconv -f UTF-16 -t UTF-8 on it", 1);
  }
  SIFTDB_RETURN_IF_ERROR(input.SkipMarks());
  return input;
}

Input::Input(OpenFile file, std::string name)
    : file_(std::move(file)), name_(std::move(name)), buffer_(kSampleBytes, '\0') {
  if (struct stat about = {}; fstat(fileno(file_.get()), &about) == 0 && S_ISREG(about.st_mode))
    size_bytes_ = about.st_size;
}

absl::Status Input::SkipMarks() {
  for (;; next_ += kUtf8Mark.size(), ++mark_count_) {
    if (next_ == end_) SIFTDB_RETURN_IF_ERROR(Fill(1));
    if (buffer_[next_] != kUtf8Mark.front()) return absl::OkStatus();
    SIFTDB_RETURN_IF_ERROR(Fill(kUtf8Mark.size()));
    if (!unread().starts_with(kUtf8Mark)) return absl::OkStatus();
  }
}

// Takes what a pipe has, without waiting for a buffer's worth.
absl::Status Input::Fill(size_t wanted_bytes) {
  if (end_ - next_ >= wanted_bytes) return absl::OkStatus();
  std::memmove(buffer_.data(), &buffer_[next_], end_ - next_);
  end_ -= std::exchange(next_, 0);
  while (!at_end_ && end_ - next_ < wanted_bytes) {
    const ssize_t count = read(fileno(file_.get()), &buffer_[end_], buffer_.size() - end_);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return admin::SystemError(errno, "read", name_);
    at_end_ = count == 0;
    end_ += count;
    bytes_read_ += count;
  }
  buffer_[end_] = '\0';
  return absl::OkStatus();
}

absl::StatusOr<std::string_view> Input::Sample() {
  SIFTDB_RETURN_IF_ERROR(Fill(kSampleBytes));
  return unread();
}

absl::StatusOr<std::string_view> Input::ReadPiece(Marks marks) {
  if (marks == Marks::kSkip && IsLineEnd(last_byte_)) SIFTDB_RETURN_IF_ERROR(SkipMarks());
  if (next_ == end_) SIFTDB_RETURN_IF_ERROR(Fill(1));
  const std::string_view rest = unread();
  if (rest.empty()) return rest;
  if (last_byte_ == '\n' || (last_byte_ == '\r' && rest.front() != '\n')) ++line_number_;

  const std::string_view piece = rest.substr(0, std::strcspn(rest.data(), "\r\n") + 1);
  next_ += piece.size();
  last_piece_ = piece;
  last_byte_ = piece.back();
  if (last_byte_ != '\0') return piece;
  return Error(
      "a NUL byte, so the file is in UTF-16, is compressed or is not text; give it as plain UTF-8");
}

absl::StatusOr<std::string_view> Input::ReadLine(
    absl::FunctionRef<absl::Status(std::string_view start)> check_start) {
  long_line_.clear();
  for (bool skipping = !IsLineEnd(last_byte_);;) {
    SIFTDB_ASSIGN_OR_RETURN(std::string_view piece, ReadPiece());
    if (piece.empty()) return long_line_;
    const bool ends = IsLineEnd(piece.back());
    if (ends) piece.remove_suffix(1);
    if (skipping || (piece.empty() && long_line_.empty())) {
      skipping = !ends;
      continue;
    }
    if (ends) return long_line_.empty() ? piece : long_line_.append(piece);
    SIFTDB_RETURN_IF_ERROR(check_start(long_line_.append(piece)));
  }
}

absl::StatusOr<std::string_view> Input::ReadKey() {
  const auto check = [&](std::string_view key) {
    if (key.size() <= kMaxKeyBytes) return absl::OkStatus();
    return absl::OutOfRangeError(
        Error(absl::StrCat("longer than the limit for a key, ", kMaxKeyBytes, " bytes")).message());
  };
  SIFTDB_ASSIGN_OR_RETURN(const std::string_view key, ReadLine(check));
  SIFTDB_RETURN_IF_ERROR(check(key));
  return key;
}

absl::Status Input::Error(const std::string& problem, std::optional<uint64_t> line) const {
  const bool is_joined = last_piece_.find(kUtf8Mark) != std::string::npos;
  return absl::InvalidArgumentError(absl::StrCat(
      name_, ", line ", line.value_or(line_number_), ": ", problem,
      is_joined ? " (a byte order mark is inside the line, as where a file without a last line end "
                  "was joined to another)"
                : ""));
}

}  // namespace siftdb::tools
