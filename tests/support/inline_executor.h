// Runs background work in the calling thread, so that a workload makes the same I/O every time.

#ifndef SIFTDB_TESTS_SUPPORT_INLINE_EXECUTOR_H_
#define SIFTDB_TESTS_SUPPORT_INLINE_EXECUTOR_H_

#include <functional>

#include "util/sync/executor.h"

namespace siftdb::test {

class InlineExecutor final : public internal::Executor {
 public:
  void Run(std::function<void()> task) override { task(); }
  void Repeat(std::chrono::milliseconds, std::function<void()>) override {}
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SUPPORT_INLINE_EXECUTOR_H_
