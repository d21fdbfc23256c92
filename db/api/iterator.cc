#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "db/read/db_iterator.h"
#include "db/transaction/transaction_iterator.h"
#include "siftdb/iterator.h"
#include "siftdb/options.h"
#include "util/base/clock.h"
#include "util/kv/key.h"

namespace siftdb {

Iterator::Iterator(std::unique_ptr<internal::DbIterator> iterator)
    : iterator_(std::move(iterator)) {}
Iterator::Iterator(std::unique_ptr<internal::TransactionIterator> iterator)
    : in_transaction_(std::move(iterator)) {}
Iterator::Iterator(absl::Status refusal) : refusal_(std::move(refusal)) {}
Iterator::Iterator(Iterator&&) noexcept = default;
Iterator& Iterator::operator=(Iterator&&) noexcept = default;
Iterator::~Iterator() = default;

template <typename Call>
auto Iterator::With(Call call) const {
  if (iterator_ != nullptr) [[likely]]
    return call(*iterator_);
  return in_transaction_ != nullptr ? call(*in_transaction_) : decltype(call(*iterator_))();
}

void Iterator::Seek(std::string_view key) {
  With([&](auto& it) { it.Seek(key); });
}

void Iterator::SeekForPrev(std::string_view key) {
  With([&](auto& it) { it.SeekBefore(internal::KeyAfter(key)); });
}

void Iterator::SeekToFirst() { Seek(""); }

void Iterator::SeekToLast() {
  With([](auto& it) { it.SeekBefore(std::nullopt); });
}

void Iterator::Next() {
  With([](auto& it) {
    if (it.valid()) it.Next();
  });
}

void Iterator::Prev() {
  With([](auto& it) {
    if (it.valid()) it.Prev();
  });
}

bool Iterator::Valid() const {
  return With([](auto& it) { return it.valid(); });
}

std::string_view Iterator::key() const {
  return With([](auto& it) { return it.valid() ? it.key() : std::string_view(); });
}

std::string_view Iterator::value() const {
  return With([](auto& it) { return it.valid() ? it.value() : std::string_view(); });
}

uint64_t Iterator::value_size() const {
  return With([](auto& it) { return it.valid() ? it.value_size() : 0; });
}

absl::Status Iterator::status() const {
  return refusal_.ok() ? With([](auto& it) { return it.status(); }) : refusal_;
}

std::optional<Deadline> Iterator::deadline() const {
  return With([](auto& it) {
    return it.valid() && it.deadline() != internal::kNever ? std::optional(it.deadline())
                                                           : std::nullopt;
  });
}

bool Iterator::expires_in_parts() const {
  return With([](auto& it) { return it.valid() && it.expires_in_parts(); });
}

absl::Status Iterator::VisitAll(absl::FunctionRef<bool(std::string_view, std::string_view)> visit) {
  for (const auto [key, value] : *this) {
    if (!visit(key, value)) break;
  }
  return status();
}

}  // namespace siftdb
