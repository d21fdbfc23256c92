#include "bindings/valkey/storage/change_batch.h"

#include <string>

#include "bindings/valkey/status.h"
#include "bindings/valkey/storage/change.h"

namespace siftdb::valkey {

absl::StatusOr<ChangeBatch> ChangeBatch::For(CollectionId id, std::string_view changes) {
  ChangeBatch batch;
  const auto tally = [&](Deadline deadline, int64_t step) {
    batch.growth += step;
    if (deadline != kNoDeadline) batch.tallies[deadline] += step;
  };
  std::string key = MembersOf(id);
  std::string stored;
  SIFT_RETURN_IF_ERROR(ForEachChange(changes, [&](const Change& change) {
    key.resize(kPrefixBytes);
    key += change.member;
    if (change.replaces.has_value()) tally(*change.replaces, -1);
    if (!change.record.has_value()) return batch.writes.Delete(key);
    const Deadline deadline = change.record->deadline;
    tally(deadline, 1);
    change.record->EncodeTo(stored);
    if (deadline == kNoDeadline) return batch.writes.Put(key, stored);
    batch.writes.Add({.key = key, .value = stored, .deadline = deadline});
  }));
  for (const auto& [deadline, step] : batch.tallies)
    batch.writes.Merge(TallyKey(id, deadline), std::to_string(step));
  return batch;
}

}  // namespace siftdb::valkey
