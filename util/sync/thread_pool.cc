#include <csignal>
#include <deque>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "util/sync/executor.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {
namespace {

// While it lasts, this thread and those that it starts block every signal but the ones that a
// thread raises by its own instructions. Blocked, those would end the process past the host's
// handlers.
class ScopedSignalBlock {
 public:
  ScopedSignalBlock() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) {
      sigdelset(&blocked, fault);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, &before_);
  }
  ScopedSignalBlock(const ScopedSignalBlock&) = delete;
  ScopedSignalBlock& operator=(const ScopedSignalBlock&) = delete;
  ~ScopedSignalBlock() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

class ThreadPool final : public Executor {
 public:
  ~ThreadPool() override { ThreadPool::Join(); }

  void Join() override {
    StopChore();
    std::vector<std::jthread> joined;
    const MutexLock lock(mutex_);
    while (!tasks_.empty() || idle_ < threads_.size()) changed_.Wait(mutex_);
    stopping_ = true;
    changed_.NotifyAll();
    joined.swap(threads_);
  }

  void Run(std::function<void()> task) override {
    // If the process is out of threads, slow is better than stuck.
    if (!TryRun(task)) task();
  }

  void Repeat(std::chrono::milliseconds period, std::function<void()> chore) override {
    StopChore();
    if (chore == nullptr) return;
    std::function<void()> loop = [this, period, chore = std::move(chore)] { Loop(period, chore); };
    SetChoreState(ChoreState::kRepeating);
    if (!TryRun(loop)) SetChoreState(ChoreState::kNone);
  }

  absl::Status TakeFailure() override {
    const MutexLock lock(mutex_);
    return std::exchange(failure_, absl::OkStatus());
  }

 private:
  enum class ChoreState { kNone, kRepeating, kStopping };

  // Leaves `task` alone if it fails.
  bool TryRun(std::function<void()>& task) {
    const MutexLock lock(mutex_);
    if (stopping_ || (idle_ <= tasks_.size() && !StartThread())) return false;
    tasks_.push_back(std::move(task));
    changed_.NotifyAll();
    return true;
  }

  bool StartThread() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    try {
      // Not left to the new thread, which could take a signal before it had blocked any.
      const ScopedSignalBlock block;
      threads_.emplace_back([this] { Work(); });
    } catch (const std::system_error& error) {
      failure_ = absl::ResourceExhaustedError(
          absl::StrCat("cannot start a background thread: ", error.code().message()));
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

  void Loop(std::chrono::milliseconds period, const std::function<void()>& chore) {
    while (SleepWhileRepeating(period)) chore();
    SetChoreState(ChoreState::kNone);
  }

  bool SleepWhileRepeating(std::chrono::milliseconds period) {
    const auto end = std::chrono::steady_clock::now() + period;
    const MutexLock lock(mutex_);
    while (chore_ == ChoreState::kRepeating && chore_changed_.WaitUntil(mutex_, end)) {
    }
    return chore_ == ChoreState::kRepeating;
  }

  void SetChoreState(ChoreState state) {
    const MutexLock lock(mutex_);
    chore_ = state;
    chore_changed_.NotifyAll();
  }

  void StopChore() {
    const MutexLock lock(mutex_);
    if (chore_ == ChoreState::kRepeating) chore_ = ChoreState::kStopping;
    chore_changed_.NotifyAll();
    while (chore_ != ChoreState::kNone) chore_changed_.Wait(mutex_);
  }

  Mutex mutex_;
  Condition changed_;
  std::deque<std::function<void()>> tasks_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::jthread> threads_ ABSL_GUARDED_BY(mutex_);
  size_t idle_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);

  Condition chore_changed_;
  ChoreState chore_ ABSL_GUARDED_BY(mutex_) = ChoreState::kNone;
};

}  // namespace

std::shared_ptr<Executor> NewThreadPool() { return std::make_shared<ThreadPool>(); }

}  // namespace siftdb::internal
