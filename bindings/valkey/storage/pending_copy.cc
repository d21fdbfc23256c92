#include "bindings/valkey/storage/pending_copy.h"

#include <utility>

#include "bindings/valkey/status.h"
#include "bindings/valkey/storage/change_batch.h"

namespace siftdb::valkey {

constexpr size_t kCrowdedBytes = size_t{4} << 20;

PendingCopy::PendingCopy(const View& original, CollectionId target)
    : target_(target),
      next_key_(original.id == target ? "" : MembersOf(original.id)),
      original_(View{original.db, original.id, original.snapshot}),
      overlay_(original.overlay != nullptr ? std::make_shared<Overlay>(*original.overlay)
                                           : std::make_shared<Overlay>()) {}

std::optional<View> PendingCopy::original() const {
  const std::lock_guard lock(original_mutex_);
  std::optional<View> view = original_;
  if (view.has_value()) view->overlay = overlay_;
  return view;
}

absl::StatusOr<bool> PendingCopy::Defer(std::string_view changes, const Tallies& tallies) {
  const std::lock_guard lock(original_mutex_);
  if (is_over_) return false;
  // Each view that is still in use, as by a forked save, keeps the overlay that it was given.
  if (overlay_.use_count() > 1) overlay_ = std::make_shared<Overlay>(*overlay_);
  std::atomic_thread_fence(std::memory_order_acquire);  // `use_count` alone orders nothing
  SIFT_RETURN_IF_ERROR(overlay_->Add(changes, tallies));
  return true;
}

size_t PendingCopy::deferred_bytes() const {
  const std::lock_guard lock(original_mutex_);
  return is_over_ ? 0 : overlay_->log_bytes();
}

bool PendingCopy::is_crowded() const { return deferred_bytes() >= kCrowdedBytes; }

absl::Status PendingCopy::MakeRoomFor(size_t size_bytes) {
  if (deferred_bytes() < 4 * kCrowdedBytes) return absl::OkStatus();
  for (owed_bytes_ += 16 * size_bytes; owed_bytes_ >= kStepBytes && !is_over_;
       owed_bytes_ -= kStepBytes)
    SIFT_RETURN_IF_ERROR(Step());
  return absl::OkStatus();
}

absl::Status PendingCopy::Step() {
  const std::lock_guard lock(step_mutex_);
  // Changing `original_` takes both locks, so either is enough to read it.
  if (!original_.has_value()) return absl::OkStatus();
  absl::Status status = next_key_.empty() ? absl::OkStatus() : CopyOriginal(*original_);
  if (status.ok() && next_key_.empty()) status = StoreOverlay(*original_->db);
  has_step_failed_ = !status.ok();
  return status;
}

absl::Status PendingCopy::CopyOriginal(const View& from) {
  const std::string tallies = TalliesOf(from.id);
  const ReadOptions options = {.snapshot = from.snapshot.get(),
                               .lower_bound = next_key_,
                               .upper_bound = EndOf(from.id),
                               .fill_cache = false};
  WriteBatch batch;
  std::string new_key;
  std::string first_left;
  SIFT_RETURN_IF_ERROR(from.db->Scan(options, [&](std::string_view key, std::string_view stored) {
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
  SIFT_RETURN_IF_ERROR(from.db->Write(batch, kUnlogged));
  next_key_ = std::move(first_left);
  return absl::OkStatus();
}

absl::Status PendingCopy::StoreOverlay(DB& db) {
  std::shared_ptr<Overlay> spent;  // freed after the lock is
  std::unique_lock lock(original_mutex_);
  std::string changes;
  size_t end = stored_writes_;
  for (; end < overlay_->log().size() && changes.size() < kStepBytes; ++end)
    changes += *overlay_->log()[end];
  if (changes.empty()) {
    spent = End();
    return absl::OkStatus();
  }
  lock.unlock();
  SIFT_ASSIGN_OR_RETURN(const ChangeBatch batch, ChangeBatch::For(target_, changes));
  SIFT_RETURN_IF_ERROR(db.Write(batch.writes, kUnlogged));
  stored_writes_ = end;
  return absl::OkStatus();
}

absl::Status PendingCopy::Finish() {
  while (!is_over_) SIFT_RETURN_IF_ERROR(Step());
  return absl::OkStatus();
}

void PendingCopy::Cancel() {
  const std::scoped_lock lock(step_mutex_, original_mutex_);
  End();
}

std::shared_ptr<Overlay> PendingCopy::End() {
  original_.reset();
  is_over_ = true;
  return std::move(overlay_);
}

}  // namespace siftdb::valkey
