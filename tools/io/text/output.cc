#include "tools/io/text/output.h"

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
      has_colour_(IsSmartTerminal(STDOUT_FILENO) && EnvironmentValue("NO_COLOR").empty()) {
  // A parent may have left SIGPIPE ignored. Without SIGXFSZ, a file size limit is a failed write.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
}

bool Output::is_file() const {
  struct stat about = {};
  return fstat(STDOUT_FILENO, &about) == 0 && S_ISREG(about.st_mode);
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

void Output::Fail() { status_ = admin::SystemError(errno, "write to", "standard output"); }

}  // namespace siftdb::tools
