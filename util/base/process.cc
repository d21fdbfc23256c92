#include "util/base/process.h"

#include <pthread.h>
#include <sys/resource.h>

#include <random>

namespace siftdb::internal {

uint64_t RandomBits() {
  // A seeded generator would repeat itself in a forked child.
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

uint64_t DescriptorLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

ForkDetector::ForkDetector() : forks_at_birth_(forks_) {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++forks_; });
}

}  // namespace siftdb::internal
