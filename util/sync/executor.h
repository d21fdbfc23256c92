// Where background work runs.

#ifndef SIFTDB_UTIL_SYNC_EXECUTOR_H_
#define SIFTDB_UTIL_SYNC_EXECUTOR_H_

#include <chrono>
#include <functional>
#include <memory>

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
};

// Starts a thread whenever a task finds none idle, so one task never waits behind another.
std::shared_ptr<Executor> NewThreadPool();

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_SYNC_EXECUTOR_H_
