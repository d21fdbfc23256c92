// A forked copy of this process that runs one function and exits.
//
// ThreadSanitizer lets a child start threads only if its parent had just one. So a child that
// opens a database for writing must be forked while the parent has none open.

#ifndef SIFTDB_TESTS_SOAK_CHILD_PROCESS_H_
#define SIFTDB_TESTS_SOAK_CHILD_PROCESS_H_

#include <sys/types.h>

#include <filesystem>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace siftdb::test {

class ChildProcess {
 public:
  // The child prints an error that `body` returns, and runs no destructors afterwards.
  explicit ChildProcess(absl::FunctionRef<absl::Status()> body);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  // Kills a child that has not ended.
  ~ChildProcess();

  // Waits until the child ends or stops itself with SIGSTOP. OK if it stopped or `body` returned
  // OK, `Cancelled` if SIGKILL ended it, and `Internal` otherwise.
  absl::Status Wait();

 private:
  pid_t pid_;
};

// Whether the calling process has.
bool HasMappedFilesIn(const std::filesystem::path& directory, std::string_view extension = "");

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SOAK_CHILD_PROCESS_H_
