// Walks the keys of a database in bytewise order, in either direction.
//
// An iterator sees the database as of its creation, and keeps the memory and files of that moment
// until it is destroyed. One thread at a time may use it. One that outlives its database is safe
// to destroy.
//
//   siftdb::Iterator it = db->NewIterator({.prefix = "user/"});
//   for (auto [key, value] : it) Use(key, value);
//   if (!it.status().ok()) return it.status();

#ifndef SIFTDB_ITERATOR_H_
#define SIFTDB_ITERATOR_H_

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "siftdb/export.h"
#include "siftdb/options.h"

namespace siftdb {

namespace internal {
class DbIterator;
class TransactionIterator;
}  // namespace internal

class SIFTDB_EXPORT Iterator {
 public:
  class Position;

  Iterator(Iterator&&) noexcept;
  Iterator& operator=(Iterator&&) noexcept;
  ~Iterator();

  // A new iterator is not `Valid` until one of these four finds a key within its bounds.
  void Seek(std::string_view key);         // to the first key at or after `key`
  void SeekForPrev(std::string_view key);  // to the last key at or before `key`
  void SeekToFirst();
  void SeekToLast();

  // These do nothing unless `Valid`.
  void Next();
  void Prev();

  // False at either end and after an error; `status` tells which.
  bool Valid() const;

  // Good until the iterator moves. Empty unless `Valid`.
  std::string_view key() const;
  // Only this reads large values. If that fails, the result is empty, the iterator is no longer
  // `Valid`, and `status` says why. So ask for the value first, and then whether it is `Valid`.
  std::string_view value() const;
  // Reads no large value, unless merge operands apply to it.
  uint64_t value_size() const;

  // When `value` expires, if it does. Of a merged value, that is when its first part does.
  std::optional<Deadline> deadline() const;
  // Whether newer operands outlive `deadline`, so that the key then has another value, not none.
  bool expires_in_parts() const;

  // The first error met. It is final: the iterator never becomes `Valid` again.
  absl::Status status() const;

  // For a range-based `for`, which starts at the first key. Loop over a named iterator and check
  // `status` afterwards, or a failed scan passes for a short one.
  Position begin();
  static std::default_sentinel_t end() { return {}; }

 private:
  friend class KeySpace;
  friend class TransactionPart;

  explicit Iterator(std::unique_ptr<internal::DbIterator> iterator);
  explicit Iterator(std::unique_ptr<internal::TransactionIterator> iterator);
  explicit Iterator(absl::Status refusal);

  absl::Status VisitAll(absl::FunctionRef<bool(std::string_view, std::string_view)> visit);

  // Calls `call` with whichever of the two it has, if any.
  template <typename Call>
  auto With(Call call) const;

  std::unique_ptr<internal::DbIterator> iterator_;
  std::unique_ptr<internal::TransactionIterator> in_transaction_;
  absl::Status refusal_;
};

class Iterator::Position {
 public:
  using value_type = std::pair<std::string_view, std::string_view>;
  using difference_type = std::ptrdiff_t;

  value_type operator*() const { return {iterator_->key(), iterator_->value()}; }
  Position& operator++() {
    iterator_->Next();
    return *this;
  }
  void operator++(int) { iterator_->Next(); }
  // Reads the value, so that the loop ends ahead of one that cannot be read.
  bool operator==(std::default_sentinel_t) const {
    return iterator_->value().empty() && !iterator_->Valid();
  }

 private:
  friend class Iterator;

  explicit Position(Iterator* iterator) : iterator_(iterator) {}

  Iterator* iterator_;
};

inline Iterator::Position Iterator::begin() {
  SeekToFirst();
  return Position(this);
}

}  // namespace siftdb

#endif  // SIFTDB_ITERATOR_H_
