#include "siftdb/iterator.h"

#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "db/read/db_iterator.h"
#include "siftdb/options.h"
#include "util/base/clock.h"
#include "util/kv/key.h"

namespace siftdb {

Iterator::Iterator(std::unique_ptr<internal::DbIterator> iterator)
    : iterator_(std::move(iterator)) {}
Iterator::Iterator(absl::Status refusal) : refusal_(std::move(refusal)) {}
Iterator::Iterator(Iterator&&) noexcept = default;
Iterator& Iterator::operator=(Iterator&&) noexcept = default;
Iterator::~Iterator() = default;

void Iterator::Seek(std::string_view key) {
  if (iterator_ != nullptr) iterator_->Seek(key);
}

void Iterator::SeekForPrev(std::string_view key) {
  if (iterator_ != nullptr) iterator_->SeekBefore(internal::KeyAfter(key));
}

void Iterator::SeekToFirst() { Seek(""); }

void Iterator::SeekToLast() {
  if (iterator_ != nullptr) iterator_->SeekBefore(std::nullopt);
}

void Iterator::Next() {
  if (Valid()) iterator_->Next();
}

void Iterator::Prev() {
  if (Valid()) iterator_->Prev();
}

bool Iterator::Valid() const { return iterator_ != nullptr && iterator_->valid(); }
std::string_view Iterator::key() const { return Valid() ? iterator_->key() : std::string_view(); }
std::string_view Iterator::value() const {
  return Valid() ? iterator_->value() : std::string_view();
}
uint64_t Iterator::value_size() const { return Valid() ? iterator_->value_size() : 0; }

absl::Status Iterator::status() const {
  return iterator_ != nullptr ? iterator_->status() : refusal_;
}

std::optional<Deadline> Iterator::deadline() const {
  if (!Valid() || iterator_->deadline() == internal::kNever) return std::nullopt;
  return iterator_->deadline();
}

bool Iterator::expires_in_parts() const { return Valid() && iterator_->expires_in_parts(); }

}  // namespace siftdb
