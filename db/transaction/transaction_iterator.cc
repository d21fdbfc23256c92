#include "db/transaction/transaction_iterator.h"

#include <algorithm>

#include "util/base/status.h"

namespace siftdb::internal {

absl::StatusOr<std::unique_ptr<TransactionIterator>> TransactionIterator::Create(
    std::shared_ptr<TransactionState> transaction, const std::shared_ptr<ColumnFamily>& family,
    const ReadOptions& options) {
  SIFTDB_ASSIGN_OR_RETURN(Footprint* const footprint, transaction->FootprintIn(family));
  SIFTDB_ASSIGN_OR_RETURN(auto stored, transaction->NewStoredIterator(*family, options));
  return std::make_unique<TransactionIterator>(std::move(transaction), *footprint,
                                               std::move(stored), options);
}

void TransactionIterator::Seek(std::string_view key) {
  const std::string from(std::max<std::string_view>(key, bounds_.lower));
  direction_ = Direction::kForward;
  stored_->Seek(from);
  own_ = footprint_.writes().lower_bound(from);
  SettleAfter(from);
}

void TransactionIterator::SeekBefore(std::optional<std::string_view> key) {
  std::optional<std::string> from = bounds_.upper;
  if (key.has_value() && (!from.has_value() || *key < *from)) from = *key;
  direction_ = Direction::kBackward;
  stored_->SeekBefore(from);
  own_ = Before(from ? footprint_.writes().lower_bound(*from) : footprint_.writes().end());
  SettleBefore(from);
}

void TransactionIterator::Next() {
  if (!is_forward()) return Seek(KeyAfter(key_));
  PassKey();
  SettleAfter(passed_key_ = key_);
}

void TransactionIterator::Prev() {
  if (is_forward()) return SeekBefore(key_);
  PassKey();
  SettleBefore(passed_key_ = key_);
}

TransactionIterator::OwnPosition TransactionIterator::Before(OwnPosition position) const {
  return position == footprint_.writes().begin() ? footprint_.writes().end() : std::prev(position);
}

bool TransactionIterator::IsOwnAt(std::string_view key) const {
  return own_ != footprint_.writes().end() && own_->first == key;
}

void TransactionIterator::SettleAfter(std::string_view from) {
  Settle();
  KeySpan read{from, bounds_.upper};
  if (valid()) read.end = after_key_.assign(key_) += '\0';
  transaction_->NoteRead(footprint_, read);
}

void TransactionIterator::SettleBefore(std::optional<std::string_view> from) {
  Settle();
  transaction_->NoteRead(footprint_, {valid() ? key_ : bounds_.lower, from});
}

void TransactionIterator::Settle() {
  constexpr size_t kStepsPerLeap = 8;
  std::optional<DeletedSpan> passed;
  size_t steps = 0;
  const auto end_span = [&] {
    if (std::exchange(steps, 0) > kStepsPerLeap) footprint_.deleted_spans().Add(*passed);
    passed.reset();
  };
  for (source_ = Source::kNone; status().ok() && TakeNearerKey(); PassKey()) {
    const absl::StatusOr<Source> source = Resolve();
    failure_ = source.status();
    source_ = source.value_or(Source::kNone);
    if (source_ != Source::kNone || !failure_.ok()) break;

    // Only its own keys can lack a value, and a later iterator may see one there.
    if (own_->second->kind != EntryKind::kDeletion) {
      end_span();
      continue;
    }
    const DeletedSpan* const known = LeapOverKnownSpan();
    const DeletedSpan here =
        known != nullptr ? *known : DeletedSpan{own_, own_, own_->second->number};
    steps += known != nullptr ? kStepsPerLeap : 1;
    if (!passed.has_value()) passed = here;
    passed->Join(here);
  }
  end_span();
}

const DeletedSpan* TransactionIterator::LeapOverKnownSpan() {
  const DeletedSpan* const span = footprint_.deleted_spans().Find(key_);
  if (span == nullptr || span->since > last_write_) return nullptr;
  own_ = is_forward() ? span->last : span->first;
  key_ = own_->first;
  is_forward() ? stored_->Seek(key_) : stored_->SeekBefore(key_);
  return span;
}

bool TransactionIterator::TakeNearerKey() {
  const bool has_own = own_ != footprint_.writes().end() && bounds_.keys().Holds(own_->first);
  if (!has_own && !stored_->valid()) return false;
  const bool own_is_nearer =
      has_own && (!stored_->valid() || (own_->first < stored_->key()) == is_forward());
  key_ = own_is_nearer ? own_->first : stored_->key();
  return true;
}

absl::StatusOr<TransactionIterator::Source> TransactionIterator::Resolve() {
  const bool is_in_store = IsStoredAt(key_);
  const OwnWrite* const write = IsOwnAt(key_) ? own_->second->AsOf(last_write_) : nullptr;
  if (write == nullptr) {
    if (is_in_store) transaction_->NoteDeadline(stored_->deadline());
    return is_in_store ? Source::kStored : Source::kNone;
  }
  own_value_ = write->value;
  if (write->kind != EntryKind::kOperand)
    return write->kind == EntryKind::kValue ? Source::kOwn : Source::kNone;
  const auto read_stored = [&](std::string& value) -> absl::StatusOr<bool> {
    if (!is_in_store) return false;
    transaction_->NoteDeadline(stored_->deadline());
    value = stored_->value();
    SIFTDB_RETURN_IF_ERROR(stored_->status());
    return true;
  };
  SIFTDB_RETURN_IF_ERROR(footprint_.ApplyOperands(key_, *write, read_stored, merged_value_));
  own_value_ = merged_value_;
  return Source::kOwn;
}

void TransactionIterator::PassKey() {
  if (IsStoredAt(key_)) is_forward() ? stored_->Next() : stored_->Prev();
  if (IsOwnAt(key_)) own_ = is_forward() ? std::next(own_) : Before(own_);
}

}  // namespace siftdb::internal
