// A transaction's view of one family: its own writes, laid over what its snapshot has. Each move
// tells the transaction which keys it has passed. The calls mean what they do in a `DbIterator`.

#ifndef SIFTDB_DB_TRANSACTION_TRANSACTION_ITERATOR_H_
#define SIFTDB_DB_TRANSACTION_TRANSACTION_ITERATOR_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/read/db_iterator.h"
#include "db/read/key_bounds.h"
#include "db/transaction/footprint.h"
#include "db/transaction/transaction_state.h"
#include "db/version/column_family.h"
#include "siftdb/options.h"
#include "util/base/clock.h"
#include "util/kv/key.h"

namespace siftdb::internal {

class TransactionIterator {
 public:
  static absl::StatusOr<std::unique_ptr<TransactionIterator>> Create(
      std::shared_ptr<TransactionState> transaction, const std::shared_ptr<ColumnFamily>& family,
      const ReadOptions& options);

  TransactionIterator(std::shared_ptr<TransactionState> transaction, Footprint& footprint,
                      std::unique_ptr<DbIterator> stored, const ReadOptions& options)
      : transaction_(std::move(transaction)),
        footprint_(footprint),
        last_write_(transaction_->last_write()),
        bounds_(options),
        stored_(std::move(stored)) {}

  void Seek(std::string_view key);
  void SeekBefore(std::optional<std::string_view> key);
  void Next();
  void Prev();

  bool valid() const { return source_ == Source::kOwn || (is_stored() && stored_->valid()); }
  std::string_view key() const { return key_; }
  std::string_view value() { return is_stored() ? stored_->value() : own_value_; }
  uint64_t value_size() { return is_stored() ? stored_->value_size() : own_value_.size(); }
  // Its own writes get their deadlines only when it commits.
  WallTime deadline() const { return is_stored() ? stored_->deadline() : kNever; }
  bool expires_in_parts() const { return is_stored() && stored_->expires_in_parts(); }
  const absl::Status& status() const { return failure_.ok() ? stored_->status() : failure_; }

 private:
  enum class Source { kNone, kStored, kOwn };
  using OwnPosition = OwnWrites::const_iterator;

  bool is_stored() const { return source_ == Source::kStored; }
  bool is_forward() const { return direction_ == Direction::kForward; }

  OwnPosition Before(OwnPosition position) const;
  bool IsOwnAt(std::string_view key) const;
  bool IsStoredAt(std::string_view key) const { return stored_->valid() && stored_->key() == key; }

  // Goes on from the keys up to `from`, or down to it, to the nearest that has a value.
  void SettleAfter(std::string_view from);
  void SettleBefore(std::optional<std::string_view> from);
  void Settle();
  // Goes to the far end of the known span that holds its key, and returns that. Null if none does.
  const DeletedSpan* LeapOverKnownSpan();
  // False if both sides have ended.
  bool TakeNearerKey();
  absl::StatusOr<Source> Resolve();
  void PassKey();

  const std::shared_ptr<TransactionState> transaction_;
  Footprint& footprint_;
  const WriteNumber last_write_;
  const KeyBounds bounds_;
  const std::unique_ptr<DbIterator> stored_;
  OwnPosition own_ = footprint_.writes().end();  // which is also what comes before the first

  Direction direction_ = Direction::kForward;
  Source source_ = Source::kNone;
  std::string key_;
  // The ends of what a step has read. They are kept so that it need not allocate.
  std::string passed_key_;
  std::string after_key_;
  std::string_view own_value_;  // in the footprint, or else `merged_value_`
  std::string merged_value_;
  absl::Status failure_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TRANSACTION_TRANSACTION_ITERATOR_H_
