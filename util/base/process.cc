#include "util/base/process.h"

#include <pthread.h>
#include <sched.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <new>
#include <thread>
#include <utility>

#include "util/base/hash.h"

namespace siftdb::internal {

uint64_t RandomBits() {
  // A sandbox may refuse the kernel's bits, and early in a boot there are none. The other
  // ingredients still differ between any two calls, also in a parent and its forked child.
  uint64_t from_kernel = 0;
  [[maybe_unused]] const ssize_t count = getrandom(&from_kernel, sizeof from_kernel, GRND_NONBLOCK);
  static std::atomic<int64_t> calls = 0;
  const std::array<int64_t, 5> ingredients = {
      ++calls, getpid(), reinterpret_cast<intptr_t>(&calls),
      std::chrono::system_clock::now().time_since_epoch().count(),
      std::chrono::steady_clock::now().time_since_epoch().count()};
  return Checksum({reinterpret_cast<const char*>(ingredients.data()), sizeof ingredients},
                  from_kernel);
}

uint64_t DescriptorLimit() {
  constexpr uint64_t kLinuxDefault = 1024;
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : kLinuxDefault;
}

size_t CoresOfThisThread() {
  cpu_set_t cpus{};
  // It fails in a sandbox, and with over 1,024.
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus)
                                                       : std::thread::hardware_concurrency();
}

void RunInForkedChildren(void (*handler)()) {
  if (pthread_atfork(nullptr, nullptr, handler) != 0) throw std::bad_alloc();
}

void NeverDestroy(std::shared_ptr<const void> object) {
  // A list with no lock, since the next fork could copy one that another thread holds.
  struct Node {
    std::shared_ptr<const void> object;
    const Node* next;
  };
  static std::atomic<const Node*> newest = nullptr;
  auto* const node = new Node{std::move(object), nullptr};
  node->next = newest.exchange(node);
}

ForkDetector::ForkDetector() : forks_at_birth_(forks_) {
  [[maybe_unused]] static const bool registered = (RunInForkedChildren([] { ++forks_; }), true);
}

}  // namespace siftdb::internal
