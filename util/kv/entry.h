// What one write leaves under a key. Memtables and tables both map a key to its entries, newest
// first, so the key is stored and compared once however often it was written.

#ifndef SIFTDB_UTIL_KV_ENTRY_H_
#define SIFTDB_UTIL_KV_ENTRY_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "siftdb/sequence_number.h"
#include "util/base/clock.h"
#include "util/base/coding.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

// A write's place in the database's history, from 1. Compaction turns it to 0 once every reader
// can see the entry and nothing older remains.
enum class Sequence : uint64_t {};

// Leaves room for the kind in a 64-bit tag.
inline constexpr Sequence kMaxSequence{(uint64_t{1} << 56) - 1};

constexpr Sequence operator+(Sequence sequence, uint64_t count) {
  return Sequence{Raw(sequence) + count};
}

constexpr SequenceNumber Public(Sequence sequence) { return SequenceNumber{Raw(sequence)}; }

// What a reader sees: the writes up to `sequence`, less those whose deadline `time` has reached.
struct ReadPoint {
  Sequence sequence{};
  WallTime time{};

  bool operator<(const ReadPoint& other) const {
    return sequence != other.sequence ? sequence < other.sequence : time < other.time;
  }
};

// Stored in three bits.
enum class EntryKind : uint8_t {
  kDeletion = 0,
  kValue = 1,
  kOperand = 2,  // of a merge
  kExpiringValue = 3,
  kRangeDeletion = 4,  // from the key up to the value; kept apart from the other kinds
  kValueRef = 5,       // a value that lies in a value file
  kExpiringOperand = 6,
  kExpiringValueRef = 7,
};

// The form of `kValue`, `kValueRef` or `kOperand` that has a deadline.
constexpr EntryKind Expiring(EntryKind kind) {
  return kind == EntryKind::kOperand ? EntryKind::kExpiringOperand
                                     : static_cast<EntryKind>(Raw(kind) | 2);
}

// An expiring entry's value starts with its deadline, in milliseconds since 1970.
inline constexpr size_t kDeadlineBytes = sizeof(uint64_t);

constexpr uint64_t StoredTime(WallTime time) { return time.time_since_epoch().count(); }

constexpr WallTime WallTimeOf(uint64_t stored) {
  return WallTime(std::chrono::milliseconds(static_cast<int64_t>(stored)));
}

struct Entry {
  Sequence sequence{};
  EntryKind kind = EntryKind::kDeletion;
  std::string_view value;
  // The deadline of an ingested table, whose values do not start with one.
  WallTime global_deadline = kNever;

  bool is_value() const { return (Raw(kind) & 1) != 0; }
  // A value whose payload is a `ValueRef`.
  bool is_ref() const {
    return kind == EntryKind::kValueRef || kind == EntryKind::kExpiringValueRef;
  }
  bool is_operand() const {
    return kind == EntryKind::kOperand || kind == EntryKind::kExpiringOperand;
  }
  bool expires() const {
    return kind == EntryKind::kExpiringValue || kind >= EntryKind::kExpiringOperand;
  }

  // Decoders check this, and the rest rely on it.
  bool well_formed() const {
    if (kind <= EntryKind::kOperand) [[likely]]
      return true;
    if (stores_deadline() && value.size() < kDeadlineBytes) return false;
    return !is_ref() || ValueRef::IsWellFormed(payload());
  }

  WallTime deadline() const {
    return stores_deadline() ? WallTimeOf(LoadFixed<uint64_t>(value.data())) : global_deadline;
  }
  bool stores_deadline() const { return expires() && global_deadline == kNever; }

  // The bytes that the user wrote, unless it `is_ref`.
  std::string_view payload() const {
    return stores_deadline() ? value.substr(kDeadlineBytes) : value;
  }

  ValueRef ref() const { return ValueRef::Decode(payload()); }
  // What it takes in a value file.
  uint64_t referenced_bytes() const { return is_ref() ? ref().stored_bytes : 0; }
  // What dropping it frees, there and in the tree.
  uint64_t weight_bytes() const { return value.size() + referenced_bytes(); }

  // An entry with the same sequence number and deadline, of a kind that has none yet. `bytes` are
  // its payload, become its value, and must outlive it.
  Entry Replaced(EntryKind plain_kind, std::string& bytes) const {
    if (!expires()) return {sequence, plain_kind, bytes};
    StoreFixed(bytes.insert(0, kDeadlineBytes, '\0').data(), StoredTime(deadline()));
    return {sequence, Expiring(plain_kind), bytes};
  }

  bool operator==(const Entry&) const = default;
};

// The number stored ahead of an entry's value:
//
//   63      60 59          4     3     2     0
//   |  zero  |  sequence   | has_older | kind |
struct EntryTag {
  uint64_t bits;

  static constexpr uint64_t kHasOlder = 8;

  static EntryTag For(const Entry& entry, bool has_older) {
    return {Raw(entry.sequence) << 4 | (has_older ? kHasOlder : 0) | Raw(entry.kind)};
  }

  Sequence sequence() const { return Sequence{bits >> 4}; }
  bool has_older() const { return (bits & kHasOlder) != 0; }
  EntryKind kind() const { return static_cast<EntryKind>(bits & 7); }
};

// Names a column family in logs, tables and the manifest. Never used twice.
enum class FamilyId : uint32_t { kDefault = 0 };

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_KV_ENTRY_H_
