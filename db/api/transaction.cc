#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/transaction/transaction_iterator.h"
#include "db/transaction/transaction_state.h"
#include "db/version/column_family.h"
#include "siftdb/iterator.h"
#include "siftdb/key_space.h"
#include "siftdb/options.h"
#include "siftdb/transaction.h"
#include "util/base/status.h"
#include "util/kv/entry.h"

namespace siftdb {

using internal::EntryKind;
using internal::TransactionState;

TransactionPart::TransactionPart(std::shared_ptr<TransactionState> state,
                                 std::shared_ptr<internal::ColumnFamily> family)
    : state_(std::move(state)), family_(std::move(family)) {}

absl::StatusOr<std::string> TransactionPart::Get(std::string_view key) {
  if (state_ == nullptr) return TransactionState::EndedError();
  std::string value;
  SIFTDB_ASSIGN_OR_RETURN(const bool exists, state_->Read(family_, key, &value));
  if (!exists) return absl::NotFoundError("");
  return value;
}

absl::StatusOr<bool> TransactionPart::Contains(std::string_view key) {
  if (state_ == nullptr) return TransactionState::EndedError();
  return state_->Read(family_, key, nullptr);
}

Iterator TransactionPart::NewIterator(const ReadOptions& options) {
  if (state_ == nullptr) return Iterator(TransactionState::EndedError());
  auto iterator = internal::TransactionIterator::Create(state_, family_, options);
  return iterator.ok() ? Iterator(*std::move(iterator)) : Iterator(iterator.status());
}

absl::Status TransactionPart::Scan(
    const ReadOptions& options,
    absl::FunctionRef<bool(std::string_view key, std::string_view value)> visit) {
  return NewIterator(options).VisitAll(visit);
}

absl::Status TransactionPart::Put(std::string_view key, std::string_view value) {
  if (state_ == nullptr) return TransactionState::EndedError();
  return state_->Write(family_, {EntryKind::kValue, key, value});
}

absl::Status TransactionPart::Delete(std::string_view key) {
  if (state_ == nullptr) return TransactionState::EndedError();
  return state_->Write(family_, {EntryKind::kDeletion, key});
}

absl::Status TransactionPart::Merge(std::string_view key, std::string_view operand) {
  if (state_ == nullptr) return TransactionState::EndedError();
  return state_->Write(family_, {EntryKind::kOperand, key, operand});
}

Transaction::Transaction(std::shared_ptr<TransactionState> state,
                         std::shared_ptr<internal::ColumnFamily> family)
    : TransactionPart(std::move(state), std::move(family)) {}

Transaction& Transaction::operator=(Transaction&& other) noexcept {
  Transaction taken(std::move(other));
  state_.swap(taken.state_);
  family_.swap(taken.family_);
  return *this;
}

Transaction::~Transaction() {
  if (state_ != nullptr) state_->Abandon();
}

TransactionPart Transaction::In(const KeySpace& family) { return {state_, family.family_}; }

absl::Status Transaction::Commit(const WriteOptions& options) {
  return state_ != nullptr ? state_->Commit(options) : TransactionState::EndedError();
}

}  // namespace siftdb
