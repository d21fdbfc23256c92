// Where background work runs.

#ifndef SIFTDB_UTIL_SYNC_EXECUTOR_H_
#define SIFTDB_UTIL_SYNC_EXECUTOR_H_

#include <chrono>
#include <functional>
#include <memory>

#include "absl/status/status.h"

namespace siftdb::internal {

class Executor {
 public:
  // Waits for the tasks it was given.
  virtual ~Executor() = default;

  // Runs `task` once: on another thread or, as deterministic tests do, before returning. So the
  // caller must hold no lock that the task takes. Any thread may call it, and so may a task.
  virtual void Run(std::function<void()> task) = 0;

  // Runs `chore` on another thread about once every `period`, in place of any earlier one. Null
  // ends that, and returns once none is running. A deterministic executor never runs it.
  virtual void Repeat(std::chrono::milliseconds period, std::function<void()> chore) = 0;

  // Waits for the tasks, and ends the threads. From then on `Run` uses the caller's thread and
  // `Repeat` does nothing, neither of which is a failure.
  virtual void Join() {}

  // Why a thread could not start, if that has happened since the last call. `Run` has then used the
  // caller's thread, and `Repeat` has done nothing. The owner must ask, and tell the user.
  virtual absl::Status TakeFailure() { return absl::OkStatus(); }
};

// Starts a thread whenever a task finds none idle, so one task never waits behind another. Its
// threads take no signal that is sent to the process, and run on the CPUs of the first.
std::shared_ptr<Executor> NewThreadPool();

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_SYNC_EXECUTOR_H_
