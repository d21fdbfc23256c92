#include "db/transaction/transaction_state.h"

#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/container/inlined_vector.h"
#include "db/format/key_errors.h"
#include "db/read/lookup.h"
#include "db/read/reader.h"
#include "db/transaction/conflicts.h"
#include "db/transaction/retries.h"
#include "util/base/coding.h"
#include "util/base/status.h"

namespace siftdb::internal {

absl::Status TransactionState::EndedError() {
  return absl::FailedPreconditionError("the transaction has ended");
}

absl::StatusOr<Footprint*> TransactionState::FootprintIn(
    const std::shared_ptr<ColumnFamily>& family) {
  if (!snapshot_.has_value()) return EndedError();
  if (engine_->error().in_forked_child()) return engine_->error().status();
  if (!family->is_open()) return family->ClosedStatus();
  const auto known = footprints_.find(family->id());
  if (known != footprints_.end() && known->second.family() == family) return &known->second;
  if (family != engine_->default_family() && !engine_->families().Holds(*family)) {
    return family->is_open() ? absl::InvalidArgumentError("the family is of another database")
                             : family->ClosedStatus();
  }
  return &footprints_.try_emplace(family->id(), family, arena_).first->second;
}

absl::Status TransactionState::MakeRoom(size_t bytes) {
  const size_t needed = size_bytes_ + Footprint::kBytesPerItem + bytes;
  if (needed <= kMaxTransactionBytes) return absl::OkStatus();
  absl::Status refusal = OverLimit("transaction", needed, kMaxTransactionBytes);
  refusal_.Update(refusal);
  return refusal;
}

template <typename Change>
void TransactionState::Grow(Footprint& footprint, Change change) {
  const size_t others_bytes = size_bytes_ - footprint.size_bytes();
  change();
  size_bytes_ = others_bytes + footprint.size_bytes();
}

absl::StatusOr<bool> TransactionState::Read(const std::shared_ptr<ColumnFamily>& family,
                                            std::string_view key, std::string* value) {
  SIFTDB_RETURN_IF_ERROR(CheckLimits(family->name(), key));
  SIFTDB_ASSIGN_OR_RETURN(Footprint* const footprint, FootprintIn(family));
  const auto own = footprint->writes().find(key);
  if (own == footprint->writes().end()) return ReadStored(*footprint, key, value);
  const OwnWrite& write = *own->second;
  if (value == nullptr || write.kind != EntryKind::kOperand) {
    if (value != nullptr) *value = write.value;
    return write.kind != EntryKind::kDeletion;
  }
  const auto read_stored = [&](std::string& under) { return ReadStored(*footprint, key, &under); };
  SIFTDB_RETURN_IF_ERROR(footprint->ApplyOperands(key, write, read_stored, *value));
  return true;
}

absl::StatusOr<bool> TransactionState::ReadStored(Footprint& footprint, std::string_view key,
                                                  std::string* value) {
  SIFTDB_RETURN_IF_ERROR(MakeRoom(key.size()));
  Grow(footprint, [&] { footprint.AddRead(key); });
  const Reader& reader = engine_->reader();
  absl::Status read =
      reader.Get(*footprint.family(), key, {.snapshot = &*snapshot_}, [&](Lookup& lookup) {
        NoteDeadline(lookup.deadline());
        return value != nullptr ? lookup.TakeValue(*value) : absl::OkStatus();
      });
  if (!read.ok() && read != reader.not_found()) return read;
  return read.ok();
}

absl::Status TransactionState::Write(const std::shared_ptr<ColumnFamily>& family,
                                     const Change& change) {
  absl::Status outcome = [&] {
    SIFTDB_RETURN_IF_ERROR(CheckChange(family->name(), change));
    SIFTDB_ASSIGN_OR_RETURN(Footprint* const footprint, FootprintIn(family));
    SIFTDB_RETURN_IF_ERROR(Writer::CheckOperand(*family, change));
    SIFTDB_RETURN_IF_ERROR(MakeRoom(change.key.size() + change.value.size()));
    last_write_ = WriteNumber{Raw(last_write_) + 1};
    Grow(*footprint, [&] { footprint->AddWrite(change, last_write_); });
    return absl::OkStatus();
  }();
  refusal_.Update(outcome);
  return outcome;
}

absl::StatusOr<std::unique_ptr<DbIterator>> TransactionState::NewStoredIterator(
    const ColumnFamily& family, ReadOptions options) const {
  if (options.snapshot != nullptr)
    return absl::InvalidArgumentError("a transaction reads from its own snapshot");
  options.snapshot = &*snapshot_;
  return engine_->reader().NewIterator(family, options);
}

void TransactionState::NoteRead(Footprint& footprint, const KeySpan& keys) {
  if (snapshot_.has_value() && MakeRoom(keys.begin.size() + keys.end.value_or("").size()).ok())
    Grow(footprint, [&] { footprint.AddRead(keys); });
}

ColumnFamilies TransactionState::Families() const {
  ColumnFamilies families;
  for (const auto& [id, footprint] : footprints_) families.push_back(footprint.family());
  return families;
}

absl::Status TransactionState::Commit(const WriteOptions& options) {
  if (!snapshot_.has_value()) return EndedError();
  const absl::Cleanup end = [this] { Abandon(); };
  SIFTDB_RETURN_IF_ERROR(refusal_);

  struct Lists {
    absl::InlinedVector<std::string_view, 4> keys;
    std::vector<KeySpan> ranges;
  };
  absl::InlinedVector<Lists, 2> lists;
  lists.reserve(footprints_.size());
  absl::InlinedVector<FamilyReads, 2> reads;
  std::string changes;
  ColumnFamilies named;
  BatchContents batch;
  for (const auto& [id, footprint] : footprints_) {
    const auto& [keys, ranges] =
        lists.emplace_back(Lists{footprint.KeysRead(), footprint.RangesRead()});
    if (!keys.empty() || !ranges.empty()) reads.push_back({footprint.family().get(), keys, ranges});
    if (footprint.writes().empty()) continue;
    if (id != FamilyId::kDefault) named.push_back(footprint.family());
    changes.reserve(changes.size() + footprint.size_bytes());
    for (const auto& [key, newest] : footprint.writes()) {
      for (const OwnWrite* write : newest->InEffect()) {
        const FamilyId in_batch = id == FamilyId::kDefault ? FamilyId{} : FamilyId{Raw(id) + 1};
        Change{write->kind, key, write->value, in_batch}.AppendTo(changes);
        batch.largest_value_bytes = std::max(batch.largest_value_bytes, write->value.size());
      }
    }
  }
  batch.changes = changes;
  batch.families = named;
  return CommitAgainst(reads, batch, options);
}

absl::Status TransactionState::CommitAgainst(std::span<const FamilyReads> reads,
                                             const BatchContents& batch,
                                             const WriteOptions& options) {
  Precondition untouched{reads, Sequence{Raw(snapshot_->sequence())}, first_deadline_};
  for (Retries retries(engine_->precedence());; retries.AfterConflict(Families())) {
    absl::Status outcome = engine_->writer()
                               .WriteBatch(*engine_->default_family(), batch, options, &untouched)
                               .status();
    const bool was_dropped = absl::IsFailedPrecondition(outcome) && engine_->error().ok();
    if (!absl::IsAborted(outcome) && !was_dropped) return outcome;

    const Sequence visible = engine_->sequencer().visible();
    if (has_expired()) return absl::AbortedError("a key has expired since the transaction read it");
    for (const FamilyReads& each : reads) {
      absl::Status checked = CheckUnchanged(engine_->reader(), each, *snapshot_, untouched.as_of);
      if (!checked.ok()) return engine_->error().ok() ? checked : engine_->error().status();
    }
    if (was_dropped) return outcome;
    untouched.as_of = visible;
  }
}

}  // namespace siftdb::internal
