#include "bindings/python/native/interpreter.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <new>
#include <thread>

namespace siftdb::python {
namespace {

std::atomic<bool> exiting = false;

// `call` is a C function, so all that it can throw is the unwinding of `pthread_exit`.
template <typename Call>
auto SleepIfStopped(Call call) {
  try {
    return call();
  } catch (...) {
    for (;;) pause();
  }
}

}  // namespace

void TakeGilBack(PyThreadState* thread) {
  SleepIfStopped([&] { PyEval_RestoreThread(thread); });
}

void WithGil(absl::FunctionRef<void()> call) {
  const PyGILState_STATE before = SleepIfStopped(PyGILState_Ensure);
  const absl::Cleanup release = [&] { SleepIfStopped([&] { PyGILState_Release(before); }); };
  call();
}

nb::object CallPython(nb::handle function, const nb::tuple& arguments) {
  return nb::steal(
      SleepIfStopped([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); }));
}

void HomeProcess::WatchForks() {
  if (pthread_atfork(nullptr, nullptr, [] { ++forks_; }) != 0) throw std::bad_alloc();
}

bool IsExiting() { return exiting; }

void MarkExiting() { exiting = true; }

void Destroy(const void* object, void (*destroy)(const void*), HomeProcess home, const Turn& turn) {
  // At the exit, a daemon thread may have been put to sleep during its turn.
  if (!home.is_current() || (turn != nullptr && IsExiting())) return;
  const auto destroy_in_turn = [=] {
    const auto lock = turn != nullptr ? std::unique_lock(*turn) : std::unique_lock<std::mutex>();
    destroy(object);
  };
  if (is_merging) {
    // The garbage collector has come by. Closing a database here could wait for this very thread.
    std::thread(destroy_in_turn).detach();
  } else if (PyGILState_Check() != 0) {
    WithoutGil(destroy_in_turn);
  } else {
    destroy_in_turn();
  }
}

}  // namespace siftdb::python
