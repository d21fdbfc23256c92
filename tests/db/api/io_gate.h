// Holds threads at chosen I/Os of a simulated file system, so that a test can force an interleaving
// instead of hoping for it. It takes the place of the file system's observer.

#ifndef SIFTDB_TESTS_DB_API_IO_GATE_H_
#define SIFTDB_TESTS_DB_API_IO_GATE_H_

#include <atomic>
#include <functional>
#include <memory>
#include <utility>

#include "tests/support/simulated_file_system.h"

namespace siftdb::test {

class IoGate {
 public:
  // Holds the first I/O that `matches`, and no other.
  IoGate(SimulatedFileSystem& files, std::function<bool(const Io&)> matches) {
    files.Observe([state = state_, matches = std::move(matches)](const Io& io) {
      if (!matches(io) || state->reached.exchange(true)) return;
      state->reached.notify_all();
      state->open.wait(false);
    });
  }
  IoGate(const IoGate&) = delete;
  IoGate& operator=(const IoGate&) = delete;
  ~IoGate() { Open(); }

  void WaitUntilReached() const { state_->reached.wait(false); }

  void Open() {
    state_->open = true;
    state_->open.notify_all();
  }

 private:
  struct State {
    std::atomic<bool> reached = false;
    std::atomic<bool> open = false;
  };

  const std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_DB_API_IO_GATE_H_
