// What one write leaves under a key. Memtables and tables both map a key to its entries, newest
// first, so the key is stored and compared once however often it was written.

#ifndef SIFTDB_UTIL_ENTRY_H_
#define SIFTDB_UTIL_ENTRY_H_

#include <cstdint>
#include <string_view>

#include "util/coding.h"

namespace siftdb::internal {

// A write's place in the database's history, from 1. Compaction turns it to 0 once every reader
// can see the entry and nothing older remains.
enum class Sequence : uint64_t {};

// Leaves room for the kind in a 64-bit tag.
inline constexpr Sequence kMaxSequence{(uint64_t{1} << 56) - 1};

constexpr Sequence operator+(Sequence sequence, uint64_t count) {
  return Sequence{Raw(sequence) + count};
}

// Stored in three bits. docs/formats.md says what the other six numbers are kept for.
enum class EntryKind : uint8_t { kDeletion = 0, kValue = 1 };

constexpr bool IsKnown(EntryKind kind) { return kind <= EntryKind::kValue; }

struct Entry {
  Sequence sequence{};
  EntryKind kind = EntryKind::kDeletion;
  std::string_view value;

  bool operator==(const Entry&) const = default;
};

// The word stored ahead of an entry's value:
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

// Names a column family in logs, tables and the manifest.
enum class FamilyId : uint32_t { kDefault = 0 };

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_ENTRY_H_
