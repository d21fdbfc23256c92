#include "db/write/commit_turn.h"

#include <algorithm>
#include <cstdint>
#include <thread>

#include "util/base/coding.h"

namespace siftdb::internal {

void CommitTurn::Await(std::atomic<int>& sleepers) {
  using std::chrono_literals::operator""ns;
  using std::chrono_literals::operator""us;
  constexpr uint64_t kRecentChanges = 16;
  constexpr int kMostTurnsAway = 8;

  const Sequence arrived = sequencer_.visible();
  if (Raw(arrived) - Raw(last_own_) < kRecentChanges) {
    if (TryToLock(3, 600ns)) return;
    if (sequencer_.visible() > arrived + 1) {
      std::this_thread::sleep_for(500us * std::min(++sleepers, kMostTurnsAway));
      --sleepers;
    }
  }
  // Longer than that, and its holder is waiting for a disk or a core.
  if (!TryToLock(200, 40ns)) mutex_.Lock();
}

bool CommitTurn::TryToLock(int tries, std::chrono::nanoseconds pause) {
  for (; tries > 0; --tries) {
    const auto end = std::chrono::steady_clock::now() + pause;
    while (std::chrono::steady_clock::now() < end) {
    }
    if (mutex_.TryLock()) return true;
  }
  return false;
}

}  // namespace siftdb::internal
