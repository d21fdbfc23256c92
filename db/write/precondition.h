// What a commit relies on not having changed. Conditional writes and transactions all use this.
//
// It is checked under the commit lock, and so from the memtables alone. The answer is "certainly
// holds" or "cannot tell". After the second, the caller looks again with no lock held, and tries
// anew as of a later moment.

#ifndef SIFTDB_DB_WRITE_PRECONDITION_H_
#define SIFTDB_DB_WRITE_PRECONDITION_H_

#include <span>
#include <string_view>

#include "db/version/column_family.h"
#include "util/base/clock.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"

namespace siftdb::internal {

struct FamilyReads {
  const ColumnFamily* family;
  std::span<const std::string_view> keys = {};
  std::span<const KeySpan> ranges = {};  // in order, and apart
};

struct Precondition {
  std::span<const FamilyReads> reads;
  Sequence as_of;           // the reader has seen every write up to here
  WallTime until = kNever;  // when the first value that it saw expires

  // Under the commit lock. `last` is the last sequence number so far, and `uncommitted` are the
  // changes of those ahead in the same group commit.
  bool CertainlyHolds(Sequence last, std::string_view uncommitted) const;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_PRECONDITION_H_
