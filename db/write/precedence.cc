#include "db/write/precedence.h"

#include <utility>

#include "util/base/coding.h"

namespace siftdb::internal {

Precedence::Ticket Precedence::Claim(ColumnFamilies families, std::chrono::nanoseconds lease) {
  std::vector<std::weak_ptr<ColumnFamily>> claimed(families.begin(), families.end());
  const MutexLock lock(mutex_);
  if (expiry_.has_value() && holder_ == std::this_thread::get_id()) EndTurn();
  const Ticket ticket = std::exchange(next_ticket_, Ticket{Raw(next_ticket_) + 1});
  while (turn_ != ticket) AwaitEndOfTurn();
  expiry_ = std::chrono::steady_clock::now() + lease;
  holder_ = std::this_thread::get_id();
  claimed_ = std::move(claimed);
  for (const std::shared_ptr<ColumnFamily>& family : families) family->SetClaimed(true);
  changed_.NotifyAll();
  return ticket;
}

bool Precedence::IsHeld(Ticket ticket) {
  const MutexLock lock(mutex_);
  return turn_ == ticket;
}

void Precedence::Release(Ticket ticket) {
  const MutexLock lock(mutex_);
  if (turn_ == ticket) EndTurn();
}

void Precedence::GiveWay() {
  const MutexLock lock(mutex_);
  if (!expiry_.has_value() || holder_ == std::this_thread::get_id()) return;
  for (const Ticket awaited = turn_; turn_ == awaited;) AwaitEndOfTurn();
}

void Precedence::AwaitEndOfTurn() {
  if (!expiry_.has_value()) return changed_.Wait(mutex_);
  const Ticket awaited = turn_;
  const TimePoint expiry = *expiry_;
  if (!changed_.WaitUntil(mutex_, expiry) && turn_ == awaited) EndTurn();
}

void Precedence::EndTurn() {
  for (const std::weak_ptr<ColumnFamily>& each : std::exchange(claimed_, {})) {
    if (const std::shared_ptr<ColumnFamily> family = each.lock()) family->SetClaimed(false);
  }
  expiry_.reset();
  turn_ = Ticket{Raw(turn_) + 1};
  changed_.NotifyAll();
}

}  // namespace siftdb::internal
