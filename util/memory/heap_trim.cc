#include "util/memory/heap_trim.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <ctime>

// Or a static program with another allocator would link glibc's too, and fail.
#pragma weak malloc_trim

namespace siftdb::internal {
namespace {

using std::chrono::steady_clock;

// Time by the wall would count other threads' turns on a busy machine. But it needs no system
// call, which a sandbox may refuse.
std::chrono::nanoseconds ThreadCpuTime() {
  timespec time{};
  if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time) != 0)
    return steady_clock::now().time_since_epoch();
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::chrono::nanoseconds WaitAfter(std::chrono::nanoseconds cost) {
  using namespace std::chrono_literals;
  return std::clamp<std::chrono::nanoseconds>(cost * (cost / 100us), 100ms, 10min);
}

}  // namespace

bool TryTrimHeap() {
  if (&malloc_trim == nullptr) return true;
  static std::atomic<steady_clock::time_point> next_allowed{};
  // One at a time: where another allocator stands in for glibc's, the first call sets that one up
  // with no lock. The claim lapses, so that a child that is forked meanwhile can trim too.
  steady_clock::time_point allowed = next_allowed;
  if (const steady_clock::time_point now = steady_clock::now();
      now < allowed ||
      !next_allowed.compare_exchange_strong(allowed, now + std::chrono::minutes(1)))
    return false;
  const std::chrono::nanoseconds before = ThreadCpuTime();
  malloc_trim(0);
  next_allowed = steady_clock::now() + WaitAfter(ThreadCpuTime() - before);
  return true;
}

}  // namespace siftdb::internal
