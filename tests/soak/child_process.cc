#include "tests/soak/child_process.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

#include "absl/strings/str_cat.h"

namespace siftdb::test {
namespace {

constexpr pid_t kNoChild = -1;

pid_t ForkFlushed() {
  // Or the child would print the parent's buffered output again.
  std::fflush(nullptr);
  return fork();
}

}  // namespace

ChildProcess::ChildProcess(absl::FunctionRef<absl::Status()> body) : pid_(ForkFlushed()) {
  if (pid_ != 0) return;
  const absl::Status status = body();
  if (!status.ok()) std::cerr << "in the child: " << status << '\n';
  _exit(status.ok() ? EXIT_SUCCESS : EXIT_FAILURE);
}

ChildProcess::~ChildProcess() {
  if (pid_ == kNoChild) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

absl::Status ChildProcess::Wait() {
  int outcome = 0;
  if (pid_ == kNoChild || waitpid(pid_, &outcome, WUNTRACED) != pid_) {
    return absl::InternalError("there is no child to wait for");
  }
  if (WIFSTOPPED(outcome)) return absl::OkStatus();
  pid_ = kNoChild;
  if (WIFSIGNALED(outcome)) {
    if (WTERMSIG(outcome) == SIGKILL) return absl::CancelledError("the child was killed");
    return absl::InternalError(absl::StrCat("the child died of signal ", WTERMSIG(outcome)));
  }
  if (WEXITSTATUS(outcome) == EXIT_SUCCESS) return absl::OkStatus();
  return absl::InternalError(absl::StrCat("the child exited with ", WEXITSTATUS(outcome)));
}

bool HasMappedFilesIn(const std::filesystem::path& directory, std::string_view extension) {
  const std::string name = std::filesystem::weakly_canonical(directory);
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(name) != std::string::npos && line.ends_with(extension)) return true;
  }
  return false;
}

}  // namespace siftdb::test
