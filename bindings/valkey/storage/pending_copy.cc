#include "bindings/valkey/storage/pending_copy.h"

#include <cstddef>
#include <string_view>
#include <utility>

#include "bindings/valkey/status.h"

namespace siftdb::valkey {

PendingCopy::PendingCopy(const View& original, CollectionId target)
    : target_(target), next_key_(MembersOf(original.id)), original_(original) {}

std::optional<View> PendingCopy::original() const {
  const std::lock_guard lock(original_mutex_);
  return original_;
}

absl::Status PendingCopy::Step() {
  constexpr size_t kStepBytes = size_t{64} << 10;
  const std::lock_guard lock(step_mutex_);
  const std::optional<View> from = original();
  if (!from.has_value()) return absl::OkStatus();

  const std::string tallies = TalliesOf(from->id);
  const ReadOptions options = {.snapshot = from->snapshot.get(),
                               .lower_bound = next_key_,
                               .upper_bound = EndOf(from->id),
                               .fill_cache = false};
  WriteBatch batch;
  std::string new_key;
  std::string first_left;
  SIFT_RETURN_IF_ERROR(from->db->Scan(options, [&](std::string_view key, std::string_view stored) {
    if (batch.ApproximateSize() >= kStepBytes) {
      first_left = key;
      return false;
    }
    const bool is_tally = key.starts_with(tallies);
    new_key.assign(is_tally ? TalliesOf(target_) : MembersOf(target_));
    new_key += key.substr(kPrefixBytes);
    Mutation put = {.key = new_key, .value = stored};
    const Deadline deadline = is_tally ? kNoDeadline : Record::Decode(stored).deadline;
    if (deadline != kNoDeadline) put.deadline = deadline;
    batch.Add(put);
    return true;
  }));
  SIFT_RETURN_IF_ERROR(from->db->Write(batch, kUnlogged));
  next_key_ = std::move(first_left);
  if (next_key_.empty()) End();
  return absl::OkStatus();
}

absl::Status PendingCopy::Finish() {
  while (!is_over_) SIFT_RETURN_IF_ERROR(Step());
  return absl::OkStatus();
}

void PendingCopy::Cancel() {
  const std::lock_guard lock(step_mutex_);
  End();
}

void PendingCopy::End() {
  const std::lock_guard lock(original_mutex_);
  original_.reset();
  is_over_ = true;
}

}  // namespace siftdb::valkey
