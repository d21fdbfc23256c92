#include "tools/io/files/stop_signals.h"

#include <atomic>
#include <csignal>

namespace siftdb::tools {
namespace {

std::atomic<int> arrived_signal = 0;

}  // namespace

void StopSignals::Defer() {
  struct sigaction deferring = {};
  deferring.sa_handler = [](int number) { arrived_signal = number; };
  deferring.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // One that is ignored, as under nohup, stays so.
    struct sigaction present = {};
    if (sigaction(number, nullptr, &present) == 0 && present.sa_handler != SIG_IGN)
      sigaction(number, &deferring, nullptr);
  }
}

bool StopSignals::Arrived() { return arrived_signal.load(std::memory_order_relaxed) != 0; }

absl::Status StopSignals::Check() {
  return Arrived() ? absl::CancelledError("interrupted; nothing was changed") : absl::OkStatus();
}

void StopSignals::Obey() {
  if (Arrived()) std::raise(arrived_signal);
}

}  // namespace siftdb::tools
