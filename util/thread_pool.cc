#include <deque>
#include <system_error>
#include <thread>
#include <vector>

#include "util/executor.h"
#include "util/mutex.h"

namespace siftdb::internal {
namespace {

class ThreadPool final : public Executor {
 public:
  ~ThreadPool() override {
    std::vector<std::jthread> joined;
    const MutexLock lock(mutex_);
    while (!tasks_.empty() || idle_ < threads_.size()) changed_.Wait(mutex_);
    stopping_ = true;
    changed_.NotifyAll();
    joined = std::move(threads_);
  }

  void Run(std::function<void()> task) override {
    {
      const MutexLock lock(mutex_);
      if (idle_ > tasks_.size() || StartThread()) {
        tasks_.push_back(std::move(task));
        changed_.NotifyAll();
        return;
      }
    }
    // The process is out of threads. Slow is better than stuck.
    task();
  }

 private:
  bool StartThread() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    try {
      threads_.emplace_back([this] { Work(); });
    } catch (const std::system_error&) {
      return false;
    }
    ++idle_;
    return true;
  }

  void Work() {
    const MutexLock lock(mutex_);
    while (!stopping_) {
      if (tasks_.empty()) {
        changed_.Wait(mutex_);
        continue;
      }
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      --idle_;
      mutex_.Unlock();
      task();
      mutex_.Lock();
      ++idle_;
      changed_.NotifyAll();
    }
  }

  Mutex mutex_;
  Condition changed_;
  std::deque<std::function<void()>> tasks_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::jthread> threads_ ABSL_GUARDED_BY(mutex_);
  size_t idle_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace

std::shared_ptr<Executor> NewThreadPool() { return std::make_shared<ThreadPool>(); }

}  // namespace siftdb::internal
