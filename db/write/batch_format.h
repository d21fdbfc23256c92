// Changes as a `WriteBatch` and the log hold them, end to end, so that two lists join by appending:
//
//   | family * 8 + kind, varint | key size varint | key | unless a deletion: value size varint |
//   value |

#ifndef SIFTDB_DB_WRITE_BATCH_FORMAT_H_
#define SIFTDB_DB_WRITE_BATCH_FORMAT_H_

#include <string_view>

#include "absl/status/status.h"
#include "siftdb/limits.h"
#include "util/entry.h"

namespace siftdb::internal {

struct Change {
  EntryKind kind = EntryKind::kDeletion;
  std::string_view key;
  std::string_view value = {};
  FamilyId family = FamilyId::kDefault;

  bool operator==(const Change&) const = default;

  size_t EncodedSize() const {
    return VarintSize(Lead()) + VarintSize(key.size()) + key.size() +
           (kind == EntryKind::kDeletion ? 0 : VarintSize(value.size()) + value.size());
  }

  void EncodeTo(char* to) const {
    to = StoreBytes(StoreVarint(StoreVarint(to, Lead()), key.size()), key);
    if (kind != EntryKind::kDeletion) StoreBytes(StoreVarint(to, value.size()), value);
  }

  uint64_t Lead() const { return uint64_t{Raw(family)} << 3 | Raw(kind); }
};

// `InvalidArgument`, naming the limit.
absl::Status OverLimit(std::string_view what, size_t size_bytes, size_t limit_bytes);

inline absl::Status CheckLimits(std::string_view key, std::string_view value = {}) {
  if (key.size() > kMaxKeyBytes) [[unlikely]]
    return OverLimit("key", key.size(), kMaxKeyBytes);
  if (value.size() > kMaxValueBytes) [[unlikely]]
    return OverLimit("value", value.size(), kMaxValueBytes);
  return absl::OkStatus();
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
    if (!reader.ok() || !IsKnown(change.kind) || change.Lead() != lead ||
        change.key.size() > kMaxKeyBytes) [[unlikely]] {
      return false;
    }
    visit(change);
  }
  return true;
}

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_BATCH_FORMAT_H_
