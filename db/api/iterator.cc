#include "siftdb/iterator.h"

#include "db/read/view_cursor.h"

namespace siftdb {

Iterator::Iterator(std::unique_ptr<internal::ViewCursor> cursor) : cursor_(std::move(cursor)) {}
Iterator::Iterator(absl::Status refusal) : refusal_(std::move(refusal)) {}
Iterator::Iterator(Iterator&&) noexcept = default;
Iterator& Iterator::operator=(Iterator&&) noexcept = default;
Iterator::~Iterator() = default;

void Iterator::Seek(std::string_view key) {
  if (cursor_ != nullptr) cursor_->Seek(key);
}

void Iterator::SeekForPrev(std::string_view key) {
  if (cursor_ != nullptr) cursor_->SeekBefore(internal::KeyAfter(key));
}

void Iterator::SeekToFirst() { Seek(""); }

void Iterator::SeekToLast() {
  if (cursor_ != nullptr) cursor_->SeekBefore(std::nullopt);
}

void Iterator::Next() {
  if (Valid()) cursor_->Next();
}

void Iterator::Prev() {
  if (Valid()) cursor_->Prev();
}

bool Iterator::Valid() const { return cursor_ != nullptr && cursor_->valid(); }
std::string_view Iterator::key() const { return Valid() ? cursor_->key() : std::string_view(); }
std::string_view Iterator::value() const { return Valid() ? cursor_->value() : std::string_view(); }
absl::Status Iterator::status() const { return cursor_ != nullptr ? cursor_->status() : refusal_; }

std::optional<Deadline> Iterator::deadline() const {
  if (!Valid() || cursor_->deadline() == internal::kNever) return std::nullopt;
  return cursor_->deadline();
}

bool Iterator::expires_in_parts() const { return Valid() && cursor_->expires_in_parts(); }

}  // namespace siftdb
