// A value that a process shares with the children that it forks later.

#ifndef SIFTDB_TESTS_SOAK_SHARED_H_
#define SIFTDB_TESTS_SOAK_SHARED_H_

#include <sys/mman.h>

#include <memory>
#include <new>

namespace siftdb::test {

// `T` is made of lock-free atomics.
template <typename T>
class Shared {
 public:
  Shared()
      : value_(static_cast<T*>(
            mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {
    if (value_ == MAP_FAILED) throw std::bad_alloc();
    std::construct_at(value_);
  }
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  ~Shared() { munmap(value_, sizeof(T)); }

  T& operator*() const { return *value_; }
  T* operator->() const { return value_; }

 private:
  T* const value_;
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_SOAK_SHARED_H_
