// The rules for living inside CPython. They keep threads, forks and the exit from hanging it.
//
//  1. No thread holds the GIL while it is in the engine, even to destroy something. The engine's
//     threads take the GIL to run a merge function, perhaps with a lock of the engine's held.
//  2. Once the interpreter is ending, it stops a daemon thread that wants the GIL by unwinding its
//     stack, which aborts the process at the first `noexcept` frame. Such a thread sleeps instead.
//  3. A forked child neither uses nor destroys its parent's objects. Their locks may be held by
//     threads that the child does not have.

#ifndef SIFTDB_BINDINGS_PYTHON_NATIVE_INTERPRETER_H_
#define SIFTDB_BINDINGS_PYTHON_NATIVE_INTERPRETER_H_

#include <nanobind/nanobind.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/functional/function_ref.h"

namespace siftdb::python {

namespace nb = nanobind;

void TakeGilBack(PyThreadState* thread);

template <typename Call>
auto WithoutGil(const Call& call) {
  const absl::Cleanup take_back = [thread = PyEval_SaveThread()] { TakeGilBack(thread); };
  return call();
}

// From any thread, Python's or the engine's.
void WithGil(absl::FunctionRef<void()> call);

// Null, with Python's error set, if `function` raises.
nb::object CallPython(nb::handle function, const nb::tuple& arguments);

// Tells a forked child from the process that made this object, without a system call.
class HomeProcess {
 public:
  static void WatchForks();

  bool is_current() const { return forks_at_birth_ == forks_; }

 private:
  static inline uint64_t forks_ = 0;

  uint64_t forks_at_birth_ = forks_;
};

// True once the exit handler has closed the databases.
bool IsExiting();
void MarkExiting();

// True while this thread runs a merge function, and so must stay out of the engine.
inline thread_local bool is_merging = false;

// Makes threads take turns with something that is for one at a time. Take it only without the GIL.
using Turn = std::shared_ptr<std::mutex>;

// An engine object whose last owner destroys it by the rules above.
template <typename T>
using Owned = std::shared_ptr<T>;

void Destroy(const void* object, void (*destroy)(const void*), HomeProcess home, const Turn& turn);

// With a `turn`, the destruction waits for that too.
template <typename T>
Owned<T> Own(std::unique_ptr<T> object, Turn turn = nullptr) {
  constexpr auto kDelete = [](const void* erased) { delete static_cast<const T*>(erased); };
  return Owned<T>(object.release(), [=, home = HomeProcess(), turn = std::move(turn)](T* last) {
    Destroy(last, kDelete, home, turn);
  });
}

template <typename T>
Owned<std::decay_t<T>> OwnValue(T&& value, Turn turn = nullptr) {
  return Own(std::make_unique<std::decay_t<T>>(std::forward<T>(value)), std::move(turn));
}

}  // namespace siftdb::python

#endif  // SIFTDB_BINDINGS_PYTHON_NATIVE_INTERPRETER_H_
