// What one transaction has read and written in one family. Nothing is ever taken out, so that an
// iterator can go on while the transaction writes.

#ifndef SIFTDB_DB_TRANSACTION_FOOTPRINT_H_
#define SIFTDB_DB_TRANSACTION_FOOTPRINT_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "db/format/batch_format.h"
#include "db/version/column_family.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"

namespace siftdb::internal {

// Counts a transaction's writes, from 1.
enum class WriteNumber : uint64_t {};

struct OwnWrite {
  WriteNumber number;
  EntryKind kind;
  std::string_view value;
  const OwnWrite* older;  // to the same key

  // Null if the key had not been written by then.
  const OwnWrite* AsOf(WriteNumber last) const;

  // This and the older ones that still count, oldest first. All but the first are operands.
  absl::InlinedVector<const OwnWrite*, 1> InEffect() const;
};

class Footprint {
 public:
  using Writes = std::pmr::map<std::string_view, const OwnWrite*>;  // to each key's newest

  // `arena` must outlive it.
  Footprint(std::shared_ptr<ColumnFamily> family, std::pmr::memory_resource& arena)
      : family_(std::move(family)), arena_(arena), writes_(&arena), keys_read_(&arena) {}

  const std::shared_ptr<ColumnFamily>& family() const { return family_; }
  const Writes& writes() const { return writes_; }

  // What it counts towards `kMaxTransactionBytes`.
  size_t size_bytes() const { return size_bytes_; }
  static constexpr size_t kBytesPerItem = 96;

  void AddWrite(const Change& change, WriteNumber number);
  void AddRead(std::string_view key);
  void AddRead(const KeySpan& keys);

  // These are good until it changes.
  absl::InlinedVector<std::string_view, 4> KeysRead() const {
    return {keys_read_.begin(), keys_read_.end()};
  }
  std::vector<KeySpan> RangesRead() const;

 private:
  using Ranges = std::map<std::string, std::optional<std::string>, std::less<>>;

  std::string_view Copy(std::string_view bytes);

  const std::shared_ptr<ColumnFamily> family_;
  std::pmr::memory_resource& arena_;
  Writes writes_;
  std::pmr::set<std::string_view> keys_read_;
  Ranges ranges_read_;  // none touches another
  size_t size_bytes_ = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TRANSACTION_FOOTPRINT_H_
