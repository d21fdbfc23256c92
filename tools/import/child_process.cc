#include "tools/import/child_process.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "db/api/admin.h"
#include "tools/io/files/stop_signals.h"

namespace siftdb::tools {
namespace {

// A reply is the status code in one byte, and then the message.
[[noreturn]] void Reply(const absl::Status& result, int descriptor) {
  const std::string reply = static_cast<char>(result.code()) + std::string(result.message());
  FILE* const stream = fdopen(descriptor, "w");
  const bool sent = stream != nullptr && std::fwrite(reply.data(), reply.size(), 1, stream) == 1 &&
                    std::fflush(stream) == 0;
  _exit(sent ? 0 : 1);
}

// Until the child closes the pipe, or a signal says to stop.
std::string AwaitReply(int descriptor) {
  std::string reply;
  std::array<char, 4096> buffer;
  while (!StopSignals::Arrived()) {
    pollfd readable = {.fd = descriptor, .events = POLLIN, .revents = 0};
    if (poll(&readable, 1, /*timeout=*/100) <= 0) continue;
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count <= 0) break;
    reply.append(buffer.data(), count);
  }
  return reply;
}

}  // namespace

absl::Status RunInChild(absl::FunctionRef<absl::Status()> work) {
  int ends[2];
  if (pipe(ends) != 0) return admin::SystemError(errno, "create", "a pipe");
  const absl::Cleanup close_pipe = [&] { close(ends[0]); };
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    Reply(work(), ends[1]);
  }
  close(ends[1]);
  if (child < 0) return admin::SystemError(errno, "start", "a process");

  const std::string reply = AwaitReply(ends[0]);
  if (StopSignals::Arrived()) kill(child, SIGKILL);
  int ending = 0;
  waitpid(child, &ending, 0);
  SIFTDB_RETURN_IF_ERROR(StopSignals::Check());
  if (ending != 0 || reply.empty()) {
    return absl::InternalError(absl::StrCat(
        "the process that reads the source ended early",
        WIFSIGNALED(ending) ? absl::StrCat(" (", strsignal(WTERMSIG(ending)), ")") : "",
        "; the source may be damaged, or the machine out of memory or space"));
  }
  return {static_cast<absl::StatusCode>(reply.front()), reply.substr(1)};
}

}  // namespace siftdb::tools
