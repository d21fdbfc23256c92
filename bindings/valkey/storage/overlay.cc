#include "bindings/valkey/storage/overlay.h"

#include "bindings/valkey/status.h"
#include "bindings/valkey/storage/change.h"

namespace siftdb::valkey {

absl::Status Overlay::Add(std::string_view changes, Tallies tallies) {
  const auto kept = std::make_shared<const std::string>(changes);
  Records records;
  SIFT_RETURN_IF_ERROR(
      ForEachChange(*kept, [&](const Change& change) { records[change.member] = change.record; }));
  log_.push_back(kept);

  // Nothing allocates from here on: `merge` moves nodes, and leaves those whose keys are there.
  log_bytes_ += changes.size();
  records_.merge(records);
  for (const auto& [member, record] : records) records_[member] = record;
  tallies_.merge(tallies);
  for (const auto& [deadline, step] : tallies) tallies_[deadline] += step;
  return absl::OkStatus();
}

int64_t Overlay::MembersDue(Deadline now) const {
  int64_t members = 0;
  for (const auto& [deadline, step] : tallies_) {
    if (deadline > now) break;
    members += step;
  }
  return members;
}

}  // namespace siftdb::valkey
