// Spans of keys that a transaction has emptied, as its iterators have found them. Without these,
// one that takes the first key of a queue again and again would walk all that it took before.

#ifndef SIFTDB_DB_TRANSACTION_DELETED_SPANS_H_
#define SIFTDB_DB_TRANSACTION_DELETED_SPANS_H_

#include <map>
#include <string_view>

#include "db/transaction/own_write.h"

namespace siftdb::internal {

// From `first` through `last`, no key has a value for an iterator that sees the write `since`.
struct DeletedSpan {
  OwnWrites::const_iterator first;
  OwnWrites::const_iterator last;
  WriteNumber since;

  // No key between the two may have a value.
  void Join(const DeletedSpan& other);
};

class DeletedSpans {
 public:
  void Add(DeletedSpan span);
  // Null if none holds the key. Good until the spans change.
  const DeletedSpan* Find(std::string_view key) const;
  // For a key that has just been given a value.
  void SplitAt(OwnWrites::const_iterator written);

 private:
  std::map<std::string_view, DeletedSpan> by_last_key_;  // none overlaps another
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TRANSACTION_DELETED_SPANS_H_
