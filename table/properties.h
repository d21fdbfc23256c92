// What a table says about itself: enough to place it in a tree without a manifest.

#ifndef SIFTDB_TABLE_PROPERTIES_H_
#define SIFTDB_TABLE_PROPERTIES_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "util/entry.h"
#include "util/key.h"

namespace siftdb::internal {

struct TableProperties {
  FamilyId family = FamilyId::kDefault;
  uint64_t key_count = 0;    // distinct keys, deleted ones included
  uint64_t entry_count = 0;  // more than the keys where snapshots kept older entries
  uint64_t deletion_count = 0;
  uint64_t key_bytes = 0;  // before compression, as is the next
  uint64_t value_bytes = 0;
  Sequence smallest_sequence{};
  Sequence largest_sequence{};
  std::string smallest_key;
  std::string largest_key;

  KeyRange range() const { return {smallest_key, largest_key}; }

  // Call these for each key in order, and for each of its entries.
  void CountKey(std::string_view key);
  void CountEntry(const Entry& entry);

  std::string Encode() const;
  static absl::StatusOr<TableProperties> Decode(std::string_view bytes);

  bool operator==(const TableProperties&) const = default;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_PROPERTIES_H_
