#include "bindings/valkey/storage/collection.h"

#include <algorithm>
#include <chrono>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "bindings/valkey/status.h"

namespace siftdb::valkey {

struct Collection::DueTallies {
  int64_t members = 0;
  Deadline next_deadline = kNoDeadline;
  bool is_all = true;
  WriteBatch removal;
};

Collection::Collection(Store& store) : store_(store), summary_{store.ids.Allocate()} {}

Collection::~Collection() {
  if (filling_ != nullptr) filling_->Cancel();
  if (!fault_.ok()) --store_.faulty_count;
  SetNextDeadline(kNoDeadline);
  Guarded([&] {
    store_.ids.Release(summary_.id);
    return absl::OkStatus();
  }).IgnoreError();
}

void Collection::Fail(const absl::Status& cause) {
  if (!fault_.ok()) return;
  fault_ = cause;
  ++store_.faulty_count;
}

void Collection::Adopt(const Summary& kept) {
  store_.ids.Release(summary_.id);
  if (!std::exchange(fault_, absl::OkStatus()).ok()) --store_.faulty_count;
  SetNextDeadline(kept.next_deadline);
  summary_ = kept;
}

absl::StatusOr<View> Collection::Read() const {
  SIFT_RETURN_IF_ERROR(fault_);
  const View own = {store_.db.get(), summary_.id};
  return filling_ != nullptr ? filling_->original().value_or(own) : own;
}

absl::Status Collection::Apply(std::string_view changes) {
  SIFT_RETURN_IF_ERROR(fault_);
  SIFT_ASSIGN_OR_RETURN(const ChangeBatch batch, ChangeBatch::For(summary_.id, changes));
  // What keeps a copy from being filled, such as a full disk, refuses its writes too.
  if (filling_ != nullptr && filling_->has_step_failed()) SIFT_RETURN_IF_ERROR(filling_->Step());
  if (filling_ != nullptr) SIFT_RETURN_IF_ERROR(filling_->MakeRoomFor(changes.size()));
  SIFT_ASSIGN_OR_RETURN(const bool is_deferred, Defer(changes, batch));
  if (!is_deferred) {
    SIFT_RETURN_IF_ERROR(store_.db->Write(batch.writes, kUnlogged));
    store_.pressure.NoteWrite(batch.writes.ApproximateSize());
  }
  AddToSummary(batch);
  return absl::OkStatus();
}

absl::Status Collection::ApplyInMemory(std::string_view changes) {
  SIFT_RETURN_IF_ERROR(fault_);
  SIFT_ASSIGN_OR_RETURN(const ChangeBatch batch, ChangeBatch::For(summary_.id, changes));
  SIFT_ASSIGN_OR_RETURN(const bool is_deferred, Defer(changes, batch));
  if (!is_deferred) {
    const View own = {store_.db.get(), summary_.id,
                      std::make_shared<Snapshot>(store_.db->GetSnapshot())};
    auto pending = std::make_shared<PendingCopy>(own, summary_.id);
    SIFT_RETURN_IF_ERROR(pending->Defer(changes, batch.tallies).status());
    store_.janitor.Fill(pending);
    filling_ = std::move(pending);
  }
  AddToSummary(batch);
  return absl::OkStatus();
}

absl::StatusOr<bool> Collection::Settle(size_t limit) {
  if (filling_ != nullptr && !filling_->is_over())
    return absl::UnavailableError("the copy is still being filled");
  SIFT_ASSIGN_OR_RETURN(const DueTallies due, FindDueTallies(limit));
  if (due.removal.Count() > 0) SIFT_RETURN_IF_ERROR(store_.db->Write(due.removal, kUnlogged));
  summary_.count -= due.members;
  SetNextDeadline(due.next_deadline);
  return due.is_all;
}

absl::StatusOr<int64_t> Collection::Count() {
  constexpr size_t kAll = std::numeric_limits<size_t>::max();
  if (Settle(kAll).ok()) return summary_.count;
  // Settling writes, but counting must also work on a full disk.
  SIFT_ASSIGN_OR_RETURN(const DueTallies due, FindDueTallies(kAll));
  return summary_.count - due.members;
}

std::unique_ptr<Collection> Collection::Copy() const {
  auto copy = std::make_unique<Collection>(store_);
  copy->summary_.stamp = summary_.stamp;
  copy->summary_.count = summary_.count;
  copy->SetNextDeadline(summary_.next_deadline);
  absl::StatusOr<View> original = Read();
  if (!original.ok()) {
    copy->Fail(original.status());
    return copy;
  }
  if (original->snapshot == nullptr)
    original->snapshot = std::make_shared<Snapshot>(store_.db->GetSnapshot());
  copy->filling_ = std::make_shared<PendingCopy>(*original, copy->summary_.id);
  store_.janitor.Fill(copy->filling_);
  return copy;
}

absl::StatusOr<Collection::DueTallies> Collection::FindDueTallies(size_t limit) const {
  SIFT_ASSIGN_OR_RETURN(const View view, Read());
  const Deadline now = Now();
  DueTallies due;
  if (summary_.next_deadline > now) {
    due.next_deadline = summary_.next_deadline;
    return due;
  }
  if (view.overlay != nullptr) due.members = view.overlay->MembersDue(now);
  bool is_intact = true;
  const ReadOptions options = {.snapshot = view.snapshot.get(),
                               .lower_bound = TallyKey(view.id, summary_.next_deadline),
                               .upper_bound = EndOf(view.id)};
  SIFT_RETURN_IF_ERROR(view.db->Scan(options, [&](std::string_view key, std::string_view text) {
    const Deadline deadline(
        std::chrono::milliseconds(Decoder(key.substr(kPrefixBytes)).ReadOrdered()));
    if (deadline > now || due.removal.Count() == limit) {
      due.next_deadline = deadline;
      due.is_all = deadline > now;
      return false;
    }
    int64_t members = 0;
    is_intact = absl::SimpleAtoi({text.data(), text.size()}, &members);
    due.members += members;
    due.removal.Delete(key);
    return is_intact;
  }));
  if (!is_intact) return absl::DataLossError("a tally of expiring members is not a number");
  return due;
}

absl::StatusOr<bool> Collection::Defer(std::string_view changes, const ChangeBatch& batch) {
  if (filling_ == nullptr) return false;
  SIFT_ASSIGN_OR_RETURN(const bool is_deferred, filling_->Defer(changes, batch.tallies));
  if (!is_deferred) filling_ = nullptr;
  return is_deferred;
}

void Collection::AddToSummary(const ChangeBatch& batch) {
  summary_.count += batch.growth;
  if (!batch.tallies.empty())
    SetNextDeadline(std::min(summary_.next_deadline, batch.tallies.begin()->first));
}

void Collection::SetNextDeadline(Deadline deadline) {
  if (summary_.next_deadline != kNoDeadline) --store_.expiring_count;
  if (deadline != kNoDeadline) ++store_.expiring_count;
  summary_.next_deadline = deadline;
}

}  // namespace siftdb::valkey
