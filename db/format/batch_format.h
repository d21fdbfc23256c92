// Changes as a `WriteBatch` and the log hold them, end to end, so that two lists join by appending:
//
//   | family * 8 + kind, varint | key string | value string, unless a deletion |

#ifndef SIFTDB_DB_FORMAT_BATCH_FORMAT_H_
#define SIFTDB_DB_FORMAT_BATCH_FORMAT_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "db/format/key_errors.h"
#include "siftdb/limits.h"
#include "siftdb/mutation.h"
#include "util/base/clock.h"
#include "util/base/coding.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

struct Change {
  EntryKind kind = EntryKind::kDeletion;
  std::string_view key;
  std::string_view value = {};
  FamilyId family = FamilyId::kDefault;
  // Turns a value or an operand into its expiring kind as it is encoded.
  WallTime deadline = kNever;

  bool operator==(const Change&) const = default;

  static Change Of(const Mutation& mutation);
  // It must have been decoded, and not refer to a large value.
  Mutation ToMutation(std::string_view family_name) const;

  // A decoded change as it was before it was encoded, with its deadline apart from its value.
  Change Unpacked() const {
    const Entry entry{{}, kind, value};
    if (!entry.expires()) return *this;
    const EntryKind plain = entry.is_operand() ? EntryKind::kOperand
                            : entry.is_ref()   ? EntryKind::kValueRef
                                               : EntryKind::kValue;
    return {plain, key, entry.payload(), family, entry.deadline()};
  }

  size_t EncodedSize() const {
    return VarintSize(Lead()) + VarintSize(key.size()) + key.size() +
           (kind == EntryKind::kDeletion ? 0 : VarintSize(ValueSize()) + ValueSize());
  }

  void EncodeTo(char* to) const {
    to = StoreBytes(StoreVarint(StoreVarint(to, Lead()), key.size()), key);
    if (kind == EntryKind::kDeletion) return;
    to = StoreVarint(to, ValueSize());
    if (GainsDeadline()) to = StoreFixed(to, StoredTime(deadline));
    StoreBytes(to, value);
  }

  void AppendTo(std::string& changes) const {
    const size_t start = changes.size();
    changes.resize(start + EncodedSize());
    EncodeTo(&changes[start]);
  }

  bool GainsDeadline() const {
    return deadline != kNever && (kind == EntryKind::kValue || kind == EntryKind::kOperand ||
                                  kind == EntryKind::kValueRef);
  }
  size_t ValueSize() const { return value.size() + (GainsDeadline() ? kDeadlineBytes : 0); }
  uint64_t Lead() const {
    return uint64_t{Raw(family)} << 3 | Raw(GainsDeadline() ? Expiring(kind) : kind);
  }

  bool IsEmptyRange() const { return kind == EntryKind::kRangeDeletion && key == value; }
};

// `InvalidArgument`, naming the limit.
absl::Status OverLimit(std::string_view what, size_t size_bytes, size_t limit_bytes);

// Of a change that a user has made.
inline bool IsAllowed(const Change& change) {
  return change.key.size() <= kMaxKeyBytes &&
         (change.kind == EntryKind::kRangeDeletion
              ? change.value.size() <= kMaxKeyBytes && change.key <= change.value
              : change.value.size() <= kMaxValueBytes);
}

// Why it is not.
absl::Status FaultIn(const Change& change);

// The same, naming the key, and `family` unless that is empty.
inline absl::Status CheckChange(std::string_view family, const Change& change) {
  if (IsAllowed(change)) [[likely]]
    return absl::OkStatus();
  return AboutKey(FaultIn(change), change.key, family);
}

inline absl::Status CheckLimits(std::string_view family, std::string_view key,
                                std::string_view value = {}) {
  return CheckChange(family, {EntryKind::kValue, key, value});
}

inline std::string_view FirstKeyOf(std::string_view changes) {
  ByteReader reader(changes);
  reader.Varint();
  return reader.String();
}

// Calls `visit` with each change. False, perhaps after some, if the bytes are malformed.
template <typename Visit>
bool ForEachChange(std::string_view changes, Visit visit) {
  for (ByteReader reader(changes); !reader.empty();) {
    const uint64_t lead = reader.Varint();
    Change change{.kind = static_cast<EntryKind>(lead & 7),
                  .key = reader.String(),
                  .family = static_cast<FamilyId>(lead >> 3)};
    if (change.kind != EntryKind::kDeletion) change.value = reader.String();
    const bool sound = change.kind == EntryKind::kRangeDeletion
                           ? change.key < change.value
                           : Entry{{}, change.kind, change.value}.well_formed();
    if (!reader.ok() || !sound || change.Lead() != lead || change.key.size() > kMaxKeyBytes)
        [[unlikely]] {
      return false;
    }
    visit(change);
  }
  return true;
}

// The same for logged changes, which have a sequence number each, from `first` on. `visit` also
// gets the entry that the change makes.
template <typename Visit>
bool ForEachLoggedChange(std::string_view changes, Sequence first, Visit visit) {
  return ForEachChange(changes, [&](const Change& change) {
    visit(change, Entry{std::exchange(first, first + 1), change.kind, change.value});
  });
}

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FORMAT_BATCH_FORMAT_H_
