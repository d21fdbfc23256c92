#include "db/state/expiry_clock.h"

#include <algorithm>

namespace siftdb::internal {
namespace {

using std::chrono::milliseconds;

// The two clocks are read a moment apart, and a time service nudges one of them.
constexpr milliseconds kClockSlack{2000};

milliseconds SteadyTime(Clock& clock) {
  return std::chrono::floor<milliseconds>(clock.Now().time_since_epoch());
}

// Stored numbers can be anything, and these are safe to add up.
milliseconds Tamed(milliseconds time) {
  return std::clamp(time, -milliseconds::max() / 4, milliseconds::max() / 4);
}

// An uptime just past that at the jump is hardly another boot's, unless all boots are short.
bool IsWithinHoldOfJump(const ClockHistory& known, milliseconds steady) {
  const milliseconds at_jump = Tamed(known.pending_since.time_since_epoch()) - known.pending_offset;
  return steady >= std::max<milliseconds>(at_jump, ExpiryClock::kHold) &&
         steady < at_jump + ExpiryClock::kHold;
}

}  // namespace

ExpiryClock::ExpiryClock(Clock& clock, const std::optional<ClockHistory>& history,
                         bool has_no_deadlines)
    : clock_(clock) {
  const WallTime wall = clock.WallNow();
  const milliseconds steady = SteadyTime(clock);
  ClockHistory known = has_no_deadlines ? ClockHistory{wall.time_since_epoch() - steady}
                                        : history.value_or(ClockHistory{-steady});
  known.trusted_offset = Tamed(known.trusted_offset);
  known.pending_offset = Tamed(known.pending_offset);
  // A machine that reboots more often than `kHold` never shows one offset for long enough. That the
  // clock has not gone back from an earlier reading is then all there is to go by.
  if (known.pending_since <= wall - kHold && !IsWithinHoldOfJump(known, steady)) {
    known.trusted_offset =
        std::max(known.trusted_offset, Tamed(known.pending_since.time_since_epoch()) - steady);
  }
  history_ = known;
  Now();
}

WallTime ExpiryClock::Now() const {
  const WallTime wall = clock_.WallNow();
  const milliseconds steady = SteadyTime(clock_);
  const milliseconds offset = wall.time_since_epoch() - steady;
  const MutexLock lock(mutex_);
  const bool has_stayed = history_.pending_since != kNever &&
                          std::chrono::abs(offset - history_.pending_offset) <= kClockSlack;
  if (offset <= history_.trusted_offset + kClockSlack ||
      (has_stayed && history_.pending_since <= wall - kHold)) {
    // Left alone if it is nearly right, so that edits of the manifest need not repeat it.
    const bool is_near = std::chrono::abs(offset - history_.trusted_offset) < kClockSlack / 2;
    history_ = {is_near ? history_.trusted_offset : offset};
    return wall;
  }
  if (!has_stayed) history_ = {history_.trusted_offset, offset, wall};
  return WallTime(steady + history_.trusted_offset - kClockSlack);
}

ClockHistory ExpiryClock::history() const {
  const MutexLock lock(mutex_);
  return history_;
}

}  // namespace siftdb::internal
