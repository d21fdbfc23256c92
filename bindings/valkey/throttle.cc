#include "bindings/valkey/throttle.h"

#include "bindings/valkey/status.h"

namespace siftdb::valkey {
namespace {

// Under a client's usual timeout. Pressure can also be such that only the next write ends it, as
// when one huge write has overfilled a buffer.
constexpr std::chrono::seconds kLongestHold(1);

bool MayWait(Context* context) {
  return (api.context_flags(context) & (kInScript | kInTransaction | kDeniesBlocking)) == 0 &&
         !MustObey(context);
}

// Valkey 9 parses a pipeline ahead. If the rest of a half-parsed command arrives while its client
// is blocked, that command runs only once further bytes come, which after the last they never do
// (https://github.com/valkey-io/valkey/pull/4531). A module can neither see nor undo that.
bool BlockingMayHang() { return api.is_valkey && api.server_version() >> 16 == 9; }

}  // namespace

Throttle::Throttle(Pressure& pressure, bool is_forced)
    : pressure_(pressure), is_on_(is_forced || !BlockingMayHang()) {}

void Throttle::Reply(Context* context, const Collection* written,
                     absl::FunctionRef<void(Context*)> reply) {
  const std::shared_ptr<const PendingCopy> copy = written != nullptr ? written->filling() : nullptr;
  const auto enlist = [&] {
    waiters_.push_back({nullptr, copy, std::chrono::steady_clock::now() + kLongestHold});
    return absl::OkStatus();
  };
  if (!is_on_ || !Lags(copy.get()) || !MayWait(context) || !Guarded(enlist).ok())
    return reply(context);

  waiters_.back().client = api.block_client(context, nullptr, nullptr, nullptr, 0);
  if (waiters_.back().client == nullptr) {
    waiters_.pop_back();
    return reply(context);
  }
  Context* const delayed = api.context_of_blocked(waiters_.back().client);
  reply(delayed);
  api.free_context(delayed);
  ++held_count_;
  if (waiters_.size() == 1) ReleaseLater(context);
}

bool Throttle::Lags(const PendingCopy* copy) const {
  return pressure_.is_high() || (copy != nullptr && copy->is_crowded());
}

void Throttle::ReleaseLater(Context* context) {
  const auto release = [](Context* later, void* self) {
    static_cast<Throttle*>(self)->Release(later);
  };
  api.create_timer(context, Pressure::kPause.count(), release, this);
}

void Throttle::Release(Context* context) {
  pressure_.Measure();
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(waiters_, [&](const Waiter& waiter) {
    if (now < waiter.until && Lags(waiter.copy.get())) return false;
    api.unblock_client(waiter.client, nullptr);  // needed even if it has gone
    return true;
  });
  if (!waiters_.empty()) ReleaseLater(context);
}

}  // namespace siftdb::valkey
