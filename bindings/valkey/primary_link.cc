#include "bindings/valkey/primary_link.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "bindings/valkey/module.h"
#include "bindings/valkey/status.h"

namespace siftdb::valkey {
namespace {

// A full sync costs the primary a save, so those that do not help become rarer.
constexpr std::chrono::seconds kLeastPatience(1);
constexpr std::chrono::seconds kMostPatience(600);
// The server goes on reading a held link into memory. This is what a primary keeps for a slow
// replica by default.
constexpr int64_t kMostUnappliedBytes = int64_t{256} << 20;
constexpr const char* kYearMs = "31536000000";

int64_t UnappliedBytes(Context* context) {
  return ServerNumber(context, "replication", "slave_read_repl_offset") -
         ServerNumber(context, "replication", "slave_repl_offset");
}

template <typename... Words>
absl::StatusOr<std::string> CallClient(Context* context, Words... words) {
  const std::string format(sizeof...(words), 'c');
  const std::unique_ptr<CallReply, void (*)(CallReply*)> reply(
      api.call(context, "CLIENT", format.c_str(), words...), api.free_call);
  if (reply == nullptr) return absl::FailedPreconditionError("the server has no CLIENT command");
  size_t size = 0;
  const char* const bytes = api.call_bytes(reply.get(), &size);
  return bytes != nullptr ? std::string(bytes, size) : std::string();
}

bool IsReplica(Context* context) { return (api.context_flags(context) & kOnReplica) != 0; }

}  // namespace

void PrimaryLink::Watch(Context* context) {
  context_ = api.lasting_context(context);
  const auto filter = [](PendingCommand* command) {
    PrimaryLink& link = loaded->primary_link;
    if (!link.must_hold()) return;
    const absl::Status status = Guarded([&] { return link.BeforeCommand(command); });
    if (!status.ok()) LogFailure("hold the link to the primary", status);
  };
  api.filter_commands(context, filter, kNotOwnCalls);
}

absl::Status PrimaryLink::CheckFollowing(Context* context) const {
  return is_held() && must_hold() && IsReplica(context) ? refusal_ : absl::OkStatus();
}

absl::Status PrimaryLink::Step(Context* context) {
  if (!must_hold() && !is_held()) return absl::OkStatus();
  const absl::Status error = store_.db->GetStats().write_error;
  if (error.ok()) full_disk_ = absl::OkStatus();
  if (!is_held()) return absl::OkStatus();
  if (!must_hold() || !IsReplica(context)) {
    refusal_ = absl::OkStatus();
    LogNotice("taking writes again");
    return CallClient(context, "UNPAUSE").status();
  }
  // On a full disk a sync would fail too, having dropped all that the replica has acknowledged.
  const bool would_sync_help = error.ok() || absl::IsDataLoss(error);
  const bool is_due = would_sync_help && Clock::now() - waiting_since_ >= patience_;
  return is_due || UnappliedBytes(context) > kMostUnappliedBytes ? Close(context)
                                                                 : absl::OkStatus();
}

absl::Status PrimaryLink::BeforeCommand(PendingCommand* command) {
  // The server aborts if it has to pass on a write that was under way when the pause began.
  constexpr int kUnderWay = kInScript | kInTransaction | kLoading;
  if ((api.context_flags(context_) & (kOnReplica | kUnderWay)) != kOnReplica)
    return absl::OkStatus();
  const std::string_view name = BytesOf(api.pending_argument(command, 0));
  const auto is = [&](const char* word) {
    return absl::EqualsIgnoreCase({name.data(), name.size()}, word);
  };
  return is("SIFT.APPLY") || is("SIFT.FENCE") ? Hold() : absl::OkStatus();
}

absl::Status PrimaryLink::Hold() {
  if (!is_held()) {
    const std::string cause(full_disk_.ok() ? "a key lacks a write" : CauseOf(full_disk_));
    refusal_ = absl::FailedPreconditionError(absl::StrCat("this replica is out of step: ", cause));
    LogFailure("follow the primary", refusal_);
    if (patience_ < kLeastPatience || Clock::now() - waiting_since_ > 6 * kMostPatience)
      patience_ = kLeastPatience;
    waiting_since_ = Clock::now();
  }
  // Each time, since a client may have ended the pause.
  return CallClient(context_, "PAUSE", kYearMs, "WRITE").status();
}

absl::Status PrimaryLink::Close(Context* context) {
  // A link without the flag "b" is not waiting yet, and would only be resumed.
  SIFT_ASSIGN_OR_RETURN(const std::string link, CallClient(context, "LIST", "TYPE", "master"));
  const size_t flags = link.find(" flags=");
  if (flags == std::string::npos || link.find('b', flags) > link.find(' ', flags + 1))
    return absl::OkStatus();
  waiting_since_ = Clock::now();
  patience_ = std::min(2 * patience_, kMostPatience);
  LogNotice("closing the link to the primary, for a full sync");
  return CallClient(context, "KILL", "TYPE", "master").status();
}

}  // namespace siftdb::valkey
