// Reads a text file as editors on any system save it. For one thread.
//
// A line ends at LF, CRLF, CR or the end of the file. A UTF-8 byte order mark is skipped at the
// start of any line, where joined files have them, and UTF-16 is refused; nothing is trimmed or
// recoded. Errors name the file and the line.

#ifndef SIFTDB_TOOLS_IO_TEXT_INPUT_H_
#define SIFTDB_TOOLS_IO_TEXT_INPUT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "tools/io/files/whole_file.h"

namespace siftdb::tools {

inline constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

class Input {
 public:
  static constexpr size_t kSampleBytes = size_t{64} << 10;

  enum class Marks { kSkip, kKeep };

  // "-" is standard input.
  static absl::StatusOr<Input> Open(const std::string& path);

  const std::string& name() const { return name_; }
  // Unknown for a pipe.
  std::optional<uint64_t> size_bytes() const { return size_bytes_; }
  uint64_t bytes_read() const { return bytes_read_ - (end_ - next_); }
  // Of what was read last, from 1.
  uint64_t line_number() const { return line_number_; }

  // How many byte order marks have been skipped.
  uint64_t mark_count() const { return mark_count_; }

  // Before any reading: the first `kSampleBytes` or all that there are, which stay unread.
  absl::StatusOr<std::string_view> Sample();

  // The next part of a line, with its line end if it reaches that. CRLF is two of those. Empty only
  // at the end of the file. What these three return is good until the next call.
  absl::StatusOr<std::string_view> ReadPiece(Marks marks = Marks::kSkip);

  // The next line that is not empty, without its end; empty at the end of the file. `check_start`
  // sees a long line as it grows, and can refuse it. Reading then goes on with the next line.
  absl::StatusOr<std::string_view> ReadLine(
      absl::FunctionRef<absl::Status(std::string_view start)> check_start);

  // A line that is a key. One that is too long is `OutOfRange`.
  absl::StatusOr<std::string_view> ReadKey();

  // `InvalidArgument`, at the present line or an earlier one.
  absl::Status Error(const std::string& problem, std::optional<uint64_t> line = {}) const;

 private:
  Input(OpenFile file, std::string name);

  std::string_view unread() const { return {buffer_.data() + next_, end_ - next_}; }
  absl::Status Fill(size_t wanted_bytes);
  absl::Status SkipMarks();

  OpenFile file_;
  std::string name_;
  std::optional<uint64_t> size_bytes_;
  uint64_t bytes_read_ = 0;
  bool at_end_ = false;

  std::string buffer_;  // a NUL follows the unread bytes
  size_t next_ = 0;
  size_t end_ = 0;
  uint64_t line_number_ = 0;
  uint64_t mark_count_ = 0;
  std::string_view last_piece_;
  char last_byte_ = '\n';
  std::string long_line_;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_TEXT_INPUT_H_
