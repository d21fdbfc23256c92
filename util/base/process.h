// What the engine needs to know about the process it runs in.

#ifndef SIFTDB_UTIL_BASE_PROCESS_H_
#define SIFTDB_UTIL_BASE_PROCESS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace siftdb::internal {

// For the ids and salts that tell files apart. Not secret.
uint64_t RandomBits();

// The soft limit on open descriptors, or the usual one if a sandbox will not tell.
uint64_t DescriptorLimit();

// Those that it may run on, which in a container can be few of the machine's.
size_t CoresOfThisThread();

// From now on, each `fork` calls `handler` in the child. Throws if memory has run out.
void RunInForkedChildren(void (*handler)());

// For a forked child's copy of an object whose destructor would wait for the parent's threads or
// change its files. It stays reachable, so that leak checkers pass over it.
void NeverDestroy(std::shared_ptr<const void> object);

// Tells a forked child from the process that made this object, without a system call.
class ForkDetector {
 public:
  ForkDetector();

  bool in_child() const { return forks_.load(std::memory_order_relaxed) != forks_at_birth_; }

 private:
  static inline std::atomic<uint64_t> forks_ = 0;

  uint64_t forks_at_birth_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_BASE_PROCESS_H_
