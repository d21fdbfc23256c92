#include <pthread.h>
#include <sched.h>

#include <chrono>
#include <csignal>
#include <list>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>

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

// A new thread inherits its starter's CPUs, so a pinned writer would share one with its own
// compactions. The CPUs are set only if they differ, as a sandbox may forbid the call.
void CopyAffinity(pthread_t from, pthread_t to) {
  cpu_set_t wanted;
  cpu_set_t inherited;
  if (pthread_getaffinity_np(from, sizeof wanted, &wanted) == 0 &&
      pthread_getaffinity_np(to, sizeof inherited, &inherited) == 0 &&
      !CPU_EQUAL(&wanted, &inherited))
    pthread_setaffinity_np(to, sizeof wanted, &wanted);
}

class ThreadPool final : public Executor {
 public:
  ~ThreadPool() override { ThreadPool::Join(); }

  void Join() override {
    StopChore();
    Workers joined;
    const MutexLock lock(mutex_);
    while (!busy_.empty()) task_ended_.Wait(mutex_);
    stopping_ = true;
    for (Worker& worker : idle_) worker.called.NotifyAll();
    joined.swap(idle_);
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

  struct Worker {
    std::function<void()> task;
    Condition called;     // its own, so that a task wakes one thread
    std::jthread thread;  // last, so that it is joined first
  };
  using Workers = std::list<Worker>;

  // Leaves `task` alone if it fails.
  bool TryRun(std::function<void()>& task) {
    const MutexLock lock(mutex_);
    if (stopping_ || (idle_.empty() && !StartThread())) return false;
    busy_.splice(busy_.begin(), idle_, idle_.begin());
    busy_.front().task = std::move(task);
    busy_.front().called.NotifyAll();
    return true;
  }

  bool StartThread() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    Workers started(1);
    try {
      // Not left to the new thread, which could take a signal before it had blocked any.
      const ScopedSignalBlock block;
      started.front().thread = std::jthread([this, self = started.begin()] { Work(self); });
    } catch (const std::system_error& error) {
      failure_ = absl::ResourceExhaustedError(
          absl::StrCat("cannot start a background thread: ", error.code().message()));
      return false;
    }
    const pthread_t thread = started.front().thread.native_handle();
    if (first_thread_.has_value()) {
      CopyAffinity(*first_thread_, thread);
    } else {
      first_thread_ = thread;
    }
    idle_.splice(idle_.begin(), started);
    return true;
  }

  void Work(Workers::iterator self) {
    const MutexLock lock(mutex_);
    while (const std::function<void()> task = AwaitTask(*self)) {
      mutex_.Unlock();
      task();
      mutex_.Lock();
      idle_.splice(idle_.begin(), busy_, self);
      task_ended_.NotifyAll();
    }
  }

  // Null when the thread is to end.
  std::function<void()> AwaitTask(Worker& worker) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    while (worker.task == nullptr && !stopping_) worker.called.Wait(mutex_);
    return std::exchange(worker.task, nullptr);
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
  Condition task_ended_;
  Workers busy_ ABSL_GUARDED_BY(mutex_);
  Workers idle_ ABSL_GUARDED_BY(mutex_);  // the latest first, whose caches are warm
  std::optional<pthread_t> first_thread_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);

  Condition chore_changed_;
  ChoreState chore_ ABSL_GUARDED_BY(mutex_) = ChoreState::kNone;
};

}  // namespace

std::shared_ptr<Executor> NewThreadPool() { return std::make_shared<ThreadPool>(); }

}  // namespace siftdb::internal
