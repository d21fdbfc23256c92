// What a table says about itself: enough to place it in a tree without a manifest.

#ifndef SIFTDB_TABLE_FORMAT_PROPERTIES_H_
#define SIFTDB_TABLE_FORMAT_PROPERTIES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "table/format/block_frame.h"
#include "util/filter/hash_filter.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"

namespace siftdb::internal {

// The part that follows from the rows, and can be checked against them.
struct RowTally {
  uint64_t key_count = 0;    // distinct keys, deleted ones included
  uint64_t entry_count = 0;  // more than the keys where snapshots or merges kept older entries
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

  bool operator==(const RowTally&) const = default;
};

enum class TableRole : uint8_t {
  kMerged = 0,      // by a flush or a compaction
  kStandalone = 1,  // by a `TableWriter`: one entry a key, with sequence number 0
  kIngested = 2,    // a copy of such a table, whose entries all count as `largest_sequence`
  kRangeDeletions = 3,
};

struct TableProperties : RowTally {
  FamilyId family = FamilyId::kDefault;
  TableRole role = TableRole::kMerged;

  // Up to here, what newer entries and range deletions hide has been left out.
  Sequence swept_sequence{};
  // Whether anything in it expires, and when enough will have for a rewrite to pay.
  bool has_deadlines = false;
  WallTime stale_at = kNever;

  // What the writer was asked for, and the rate that came of it.
  Codec codec = Codec::kSnappy;
  FilterDesign filter_design = FilterDesign::kBloom;
  double filter_bits_per_key = 0;
  double filter_rate = 1;

  std::optional<BlockHandle> prefix_filter;

  void MarkIngested(Sequence sequence) {
    role = TableRole::kIngested;
    smallest_sequence = largest_sequence = sequence;
  }

  // To be added to each stored sequence number.
  Sequence base_sequence() const {
    return role == TableRole::kIngested ? largest_sequence : Sequence{};
  }

  std::string Encode() const;
  static absl::StatusOr<TableProperties> Decode(std::string_view bytes);

  bool operator==(const TableProperties&) const = default;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_FORMAT_PROPERTIES_H_
