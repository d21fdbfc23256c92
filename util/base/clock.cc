#include "util/base/clock.h"

#include <thread>

namespace siftdb::internal {
namespace {

class RealClock final : public Clock {
 public:
  std::chrono::steady_clock::time_point Now() override { return std::chrono::steady_clock::now(); }
  WallTime WallNow() override {
    return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  }
  void Sleep(std::chrono::nanoseconds duration) override { std::this_thread::sleep_for(duration); }
};

}  // namespace

Clock& SystemClock() {
  // Never destroyed: a database in a static variable may close after this file's statics would.
  static Clock& clock = *new RealClock;
  return clock;
}

}  // namespace siftdb::internal
