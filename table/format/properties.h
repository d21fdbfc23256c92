// What a table says about itself: enough to place it in a family without a manifest.

#ifndef SIFTDB_TABLE_FORMAT_PROPERTIES_H_
#define SIFTDB_TABLE_FORMAT_PROPERTIES_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/status/statusor.h"
#include "table/format/block_frame.h"
#include "util/filter/hash_filter.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"

namespace siftdb::internal {

// The stored bytes of the large values that a table refers to.
using ReferencedBytes = absl::btree_map<ValueOrigin, uint64_t>;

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
  ReferencedBytes references;
  uint64_t referenced_bytes = 0;  // their sum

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
  kRangeTombstones = 3,
};

// Stands for a part of a table's bytes, to estimate how many of them newer writes have made dead.
struct KeySample {
  KeyHash hash{};
  uint64_t block = 0;
  uint64_t weight_bytes = 0;
  WallTime deadline = kNever;

  bool operator==(const KeySample&) const = default;
};

// What only the compaction policy needs. A version 1 table has none, nor has a copy of one.
struct TableStatistics {
  uint64_t operand_count = 0;
  WallTime first_deadline = kNever;
  std::vector<KeySample> samples = {};
  uint64_t largest_value_bytes = 0;  // of those that are in the table itself

  bool operator==(const TableStatistics&) const = default;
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

  // Of types that this version does not know, and that say they may be skipped. They lie between
  // the data and the prefix filter.
  std::vector<std::pair<uint64_t, BlockHandle>> optional_blocks;

  std::optional<TableStatistics> statistics;

  void MarkIngested(Sequence sequence, WallTime deadline = kNever) {
    role = TableRole::kIngested;
    smallest_sequence = largest_sequence = sequence;
    has_deadlines = deadline != kNever;
    stale_at = deadline;
  }

  // When every value of an ingested table expires.
  WallTime global_deadline() const { return role == TableRole::kIngested ? stale_at : kNever; }

  // None without statistics.
  std::span<const KeySample> samples() const {
    return statistics.has_value() ? statistics->samples : std::span<const KeySample>();
  }

  // Whether it holds values that large itself. Without statistics, whether they are on average.
  bool HasValuesOf(size_t size_bytes) const {
    return statistics.has_value() ? statistics->largest_value_bytes >= size_bytes
                                  : value_bytes / size_bytes >= entry_count;
  }
  // To be added to each stored sequence number.
  Sequence global_sequence() const {
    return role == TableRole::kIngested ? largest_sequence : Sequence{};
  }

  std::string Encode() const;
  static absl::StatusOr<TableProperties> Decode(std::string_view bytes);

  bool operator==(const TableProperties&) const = default;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_FORMAT_PROPERTIES_H_
