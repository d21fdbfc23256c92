// What one transaction has read and written in one family. Nothing is ever taken out, so that an
// iterator can go on while the transaction writes.

#ifndef SIFTDB_DB_TRANSACTION_FOOTPRINT_H_
#define SIFTDB_DB_TRANSACTION_FOOTPRINT_H_

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/format/batch_format.h"
#include "db/transaction/deleted_spans.h"
#include "db/transaction/own_write.h"
#include "db/version/column_family.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"

namespace siftdb::internal {

class Footprint {
 public:
  // `arena` must outlive it.
  Footprint(std::shared_ptr<ColumnFamily> family, std::pmr::memory_resource& arena)
      : family_(std::move(family)), arena_(arena), writes_(&arena), keys_read_(&arena) {}

  const std::shared_ptr<ColumnFamily>& family() const { return family_; }
  const OwnWrites& writes() const { return writes_; }
  DeletedSpans& deleted_spans() { return deleted_spans_; }

  // What it counts towards `kMaxTransactionBytes`.
  size_t size_bytes() const { return size_bytes_; }
  static constexpr size_t kBytesPerItem = 96;

  void AddWrite(const Change& change, WriteNumber number);
  void AddRead(std::string_view key);
  void AddRead(const KeySpan& keys);

  // What a key holds after its own writes up to the operand `newest`. `read_stored` is asked what
  // lies under them if that matters and it has not been asked before.
  using StoredReader = absl::FunctionRef<absl::StatusOr<bool>(std::string& value)>;
  absl::Status ApplyOperands(std::string_view key, const OwnWrite& newest, StoredReader read_stored,
                             std::string& value);

  // These are good until it changes.
  absl::InlinedVector<std::string_view, 4> KeysRead() const {
    return {keys_read_.begin(), keys_read_.end()};
  }
  std::vector<KeySpan> RangesRead() const;

 private:
  using Ranges = std::map<std::string, std::optional<std::string>, std::less<>>;

  struct Merged {
    const OwnWrite* through = nullptr;
    std::string value;
  };

  std::string_view Copy(std::string_view bytes);

  const std::shared_ptr<ColumnFamily> family_;
  std::pmr::memory_resource& arena_;
  OwnWrites writes_;
  DeletedSpans deleted_spans_;
  std::map<std::string, Merged, std::less<>> merged_;  // for keys that have many operands
  std::pmr::set<std::string_view> keys_read_;
  Ranges ranges_read_;  // none touches another
  size_t size_bytes_ = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TRANSACTION_FOOTPRINT_H_
