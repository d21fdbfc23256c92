// The one rule of what a reader sees. Point reads, iterators, traces, compactions and repair all
// judge entries by it.

#ifndef SIFTDB_DB_READ_VISIBILITY_H_
#define SIFTDB_DB_READ_VISIBILITY_H_

#include <optional>
#include <string_view>

#include "table/format/properties.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {

enum class Visibility {
  // The reader goes on to older entries.
  kTooNew,
  kOperand,
  // These hide all older entries, and all but the first leave the key without a value.
  kValue,
  kDeleted,
  kRangeDeleted,
  kExpired,
};

// `tombstone` is the newest range tombstone over the entry's key that the reader sees, or 0.
inline Visibility Classify(const Entry& entry, const ReadPoint& reader, Sequence tombstone) {
  if (entry.sequence > reader.sequence) return Visibility::kTooNew;
  if (entry.sequence < tombstone) return Visibility::kRangeDeleted;
  if (entry.kind == EntryKind::kValue) [[likely]]
    return Visibility::kValue;
  if (!entry.is_value() && !entry.is_operand()) return Visibility::kDeleted;
  if (entry.deadline() <= reader.time) return Visibility::kExpired;
  return entry.is_value() ? Visibility::kValue : Visibility::kOperand;
}

// The range tombstones that a reader sees.
struct DeletedRanges {
  const RangeTombstones* tombstones = nullptr;
  Sequence limit{};

  // Whether they hide all that `table` has of those keys, so that it need not be read there.
  bool Hide(const TableProperties& table, const KeyRange& keys) const {
    if (tombstones == nullptr) return false;
    for (std::optional<std::string_view> key = keys.smallest; key && *key <= keys.largest;) {
      const Coverage coverage = tombstones->Around(*key, limit);
      if (coverage.sequence <= table.largest_sequence) return false;
      key = coverage.end;
    }
    return true;
  }
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_VISIBILITY_H_
