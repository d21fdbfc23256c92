#include "tools/text/output.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <utility>

#include "tools/text/escape.h"
#include "util/status.h"

namespace siftdb::tools {

Output::Output(std::string_view program)
    : program_(program), is_terminal_(isatty(STDOUT_FILENO) == 1) {
  // A parent may have left SIGPIPE ignored. Without SIGXFSZ, a file size limit is a failed write.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
}

void Output::Print(std::string_view bytes) {
  if (!ok() || bytes.empty()) return;
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size()) Fail();
}

void Output::PrintRow(std::initializer_list<std::string_view> fields) {
  row_.clear();
  std::string_view separator;
  for (const std::string_view field : fields) {
    row_ += std::exchange(separator, "\t");
    AppendEscaped(field, row_);
  }
  row_ += '\n';
  Print(row_);
}

void Output::Complain(std::string_view message) {
  Flush();
  std::fprintf(stderr, "%s: %s\n", program_.c_str(), Escaped(message).c_str());
}

void Output::Complain(const absl::Status& failure) { Complain(std::string(failure.message())); }

absl::Status Output::Finish() {
  Flush();
  return status_;
}

void Output::Flush() {
  if (ok() && std::fflush(stdout) != 0) Fail();
}

void Output::Fail() { status_ = internal::SystemError(errno, "write to", "standard output"); }

}  // namespace siftdb::tools
