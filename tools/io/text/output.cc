#include "tools/io/text/output.h"

#include <stdio_ext.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "db/api/admin.h"
#include "tools/io/text/escape.h"

namespace siftdb::tools {
namespace {

std::string_view EnvironmentValue(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::optional<off_t> SizeOfFile(int descriptor) {
  struct stat about = {};
  if (fstat(descriptor, &about) != 0 || !S_ISREG(about.st_mode)) return std::nullopt;
  return about.st_size;
}

}  // namespace

bool IsSmartTerminal(int descriptor) {
  return isatty(descriptor) == 1 && EnvironmentValue("TERM") != "dumb";
}

std::optional<size_t> TerminalWidth(int descriptor) {
  winsize screen = {};
  if (ioctl(descriptor, TIOCGWINSZ, &screen) != 0 || screen.ws_col == 0) return std::nullopt;
  return screen.ws_col;
}

Output::Output(std::string_view program)
    : program_(program),
      is_terminal_(isatty(STDOUT_FILENO) == 1),
      has_colour_(IsSmartTerminal(STDOUT_FILENO) && EnvironmentValue("NO_COLOR").empty()),
      size_at_start_(SizeOfFile(STDOUT_FILENO)) {
  // A parent may have left SIGPIPE ignored. Without SIGXFSZ, a file size limit is a failed write.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
}

void Output::Print(std::string_view bytes) {
  if (!ok() || bytes.empty()) return;
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size()) Fail();
}

void Output::Complain(std::string_view message) {
  Flush();
  std::fprintf(stderr, "%s%s: %s\n", IsSmartTerminal(STDERR_FILENO) ? kClearLine : "",
               program_.c_str(), Escaped(message).c_str());
}

void Output::Complain(const absl::Status& failure) { Complain(std::string(failure.message())); }

absl::Status Output::Finish() {
  Flush();
  return status_;
}

void Output::Flush() {
  if (ok() && std::fflush(stdout) != 0) Fail();
}

void Output::SyncOrReplaceWith(std::string_view notice) {
  if (!size_at_start_.has_value()) return;
  Flush();
  // EINVAL is from a file system that has nothing to sync.
  if (ok() && TEMP_FAILURE_RETRY(fdatasync(STDOUT_FILENO)) != 0 && errno != EINVAL) Fail();
  if (ok() || ftruncate(STDOUT_FILENO, *size_at_start_) != 0) return;
  __fpurge(stdout);
  std::fseek(stdout, 0, SEEK_END);
  std::fwrite(notice.data(), 1, notice.size(), stdout);
  std::fflush(stdout);
}

void Output::Fail() { status_ = admin::SystemError(errno, "write to", "standard output"); }

}  // namespace siftdb::tools
