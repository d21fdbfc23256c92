// Writes the blocks that `DataBlock` reads.
//
// The keys' common prefix is known only at the end, so rows wait with each key cut to what differs
// from the block's first.

#ifndef SIFTDB_TABLE_BUILD_DATA_BLOCK_BUILDER_H_
#define SIFTDB_TABLE_BUILD_DATA_BLOCK_BUILDER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "util/base/hash.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

class DataBlockBuilder {
 public:
  // Rows start at 16-bit offsets; the last may run on for any length.
  static constexpr size_t kMaxTargetBytes = size_t{32} << 10;

  explicit DataBlockBuilder(size_t target_bytes);

  // Starts a row with its newest entry; keys must rise. Returns false, and adds nothing, if that
  // would take the block past its target. An empty block takes any row.
  [[nodiscard]] bool TryAdd(std::string_view key, KeyHash hash, const Entry& entry);

  // Adds to the row just started.
  void AddOlder(const Entry& entry);

  bool empty() const { return rows_.empty(); }

  // The block, which is good until the next call. The builder is then empty again.
  std::string_view Finish();

 private:
  struct WaitingRow {
    size_t start;  // in `waiting_`: the key's rest, then the entries
    uint32_t key_size;
    uint32_t shared;  // with the first key
    uint8_t fingerprint;
  };

  // Whether the last row is as long as the first, and all between them are too.
  bool AreRowsEqual() const;
  // Room for `size` more bytes of `waiting_`.
  char* Reserve(size_t size);
  void AppendEntry(char* to, const Entry& entry);

  const size_t target_bytes_;
  std::string first_key_;
  std::vector<WaitingRow> rows_;
  bool are_equal_but_last_ = true;
  size_t shared_total_ = 0;
  std::string waiting_;
  size_t waiting_size_ = 0;
  size_t last_entry_start_ = 0;
  std::string block_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_BUILD_DATA_BLOCK_BUILDER_H_
