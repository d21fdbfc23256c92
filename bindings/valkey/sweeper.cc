#include "bindings/valkey/sweeper.h"

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include "bindings/valkey/status.h"

namespace siftdb::valkey {

absl::Status Sweeper::Step(Context* context) {
  constexpr size_t kTalliesAtOnce = 2000;
  if (store_.expiring_count == 0 && requested_rounds_ == 0) return absl::OkStatus();
  const bool may_remove =
      (api.context_flags(context) & kOnReplica) == 0 && api.are_writes_paused() == 0;
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
  do {
    std::vector<std::string> emptied;
    const auto settle = [&](String* name, Collection& collection) {
      const int64_t before = collection.summary().count;
      if (collection.Settle(kTalliesAtOnce).value_or(false) && collection.summary().count <= 0)
        emptied.emplace_back(BytesOf(name));
      if (collection.summary().count != before) api.signal_change(context, name);
      return absl::OkStatus();
    };
    SIFT_ASSIGN_OR_RETURN(const bool has_more, walk_.Step(context, settle));
    if (!has_more) {
      if (requested_rounds_ > 0) --requested_rounds_;
      break;
    }
    for (const std::string& name : emptied) {
      // "!" replicates it. A cluster refuses it for a slot that is not this server's.
      CallReply* const reply =
          may_remove ? api.call(context, "DEL", "!b", name.data(), name.size()) : nullptr;
      if (reply != nullptr) {
        api.free_call(reply);
      } else {
        RequestRound();
      }
    }
  } while (std::chrono::steady_clock::now() < end);
  return absl::OkStatus();
}

}  // namespace siftdb::valkey
