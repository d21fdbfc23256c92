// Runs background work in the calling thread, either at once or when a test lets it go. While tasks
// are held, nothing may wait for them.

#ifndef SIFTDB_TESTS_SUPPORT_HOLDING_EXECUTOR_H_
#define SIFTDB_TESTS_SUPPORT_HOLDING_EXECUTOR_H_

#include <functional>
#include <utility>
#include <vector>

#include "util/sync/executor.h"

namespace siftdb::test {

class HoldingExecutor final : public internal::Executor {
 public:
  void Run(std::function<void()> task) override {
    if (holding_) {
      held_.push_back(std::move(task));
    } else {
      task();
    }
  }

  void Repeat(std::chrono::milliseconds, std::function<void()> chore) override {
    chore_ = std::move(chore);
  }

  void RunChore() { chore_(); }

  void Hold() { holding_ = true; }

  void Release() {
    holding_ = false;
    for (const auto& task : std::exchange(held_, {})) task();
  }

 private:
  std::function<void()> chore_;
  bool holding_ = false;
  std::vector<std::function<void()>> held_;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_HOLDING_EXECUTOR_H_
