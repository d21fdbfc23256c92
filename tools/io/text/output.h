// A program's standard output and standard error. For one thread.
//
// Printing is buffered, and stops at the first failure, which `Finish` reports. A reader that has
// gone away is no failure: the program then ends quietly by SIGPIPE, as `grep` does.

#ifndef SIFTDB_TOOLS_IO_TEXT_OUTPUT_H_
#define SIFTDB_TOOLS_IO_TEXT_OUTPUT_H_

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"

namespace siftdb::tools {

// Whether the descriptor is a terminal that knows escape sequences.
bool IsSmartTerminal(int descriptor);

// In characters, if the descriptor is a terminal that tells.
std::optional<size_t> TerminalWidth(int descriptor);

// Takes a progress bar off the line that the cursor is in.
inline constexpr char kClearLine[] = "\r\x1b[K";

class Output {
 public:
  // `program` starts each complaint.
  explicit Output(std::string_view program);

  bool is_terminal() const { return is_terminal_; }
  // If so, no results can reach the terminal and get in the way of a progress bar.
  bool is_file() const { return size_at_start_.has_value(); }
  // Unless `NO_COLOR` is set, or the terminal is a dumb one.
  bool has_colour() const { return has_colour_; }

  // False once printing has failed, so that long work can stop early.
  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }

  // These two print exactly what they are given.
  void Print(std::string_view bytes);
  template <typename... Args>
  void Format(const absl::FormatSpec<Args...>& format, const Args&... args) {
    Print(absl::StrFormat(format, args...));
  }

  void Flush();
  // If it is a file, makes it durable. If that or any printing has failed, all that was printed
  // gives way to `notice`.
  void SyncOrReplaceWith(std::string_view notice);

  // One escaped line on standard error, after all that has been printed so far.
  void Complain(std::string_view message);
  void Complain(const absl::Status& failure);

  // OK if everything was written.
  absl::Status Finish();

 private:
  void Fail();

  const std::string program_;
  const bool is_terminal_;
  const bool has_colour_;
  const std::optional<off_t> size_at_start_;  // of a file
  absl::Status status_;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IO_TEXT_OUTPUT_H_
