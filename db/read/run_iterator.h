// Walks a run's tables as if they were one. For one thread at a time; the run must outlive it.

#ifndef SIFTDB_DB_READ_RUN_ITERATOR_H_
#define SIFTDB_DB_READ_RUN_ITERATOR_H_

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "db/files/live_table.h"
#include "db/read/visibility.h"
#include "db/version/run.h"
#include "table/format/data_block.h"
#include "table/read/block_access.h"
#include "table/read/table_iterator.h"
#include "util/kv/key.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {

// The calls mean what they do for a `TableIterator`. A damaged block is no error if `deleted` hides
// all of it, which is how deleting over damage ends it.
class RunIterator {
 public:
  // `run` must not be empty.
  RunIterator(Run run, const BlockAccess& access, const DeletedRanges& deleted)
      : run_(run), deleted_(deleted), rows_(access) {}

  void Seek(std::string_view key) {
    Aim(key);
    FindBlock();
    OpenBlock();
    FindRow(key);
  }
  void Aim(std::string_view key);
  void FindBlock() { rows_.FindBlock(); }
  void OpenBlock() { rows_.OpenBlock(); }
  void FindRow(std::string_view key);

  void SeekBefore(std::optional<std::string_view> key);

  bool valid() const { return valid_; }
  const absl::Status& status() const { return status_; }
  std::string_view key() const { return rows_.key(); }
  const Row& row() const { return rows_.row(); }

  void Next() {
    rows_.Next();
    if (!rows_.valid()) [[unlikely]]
      SettleForward();
  }

  void Prev() {
    rows_.Prev();
    if (!rows_.valid() || table().is_trimmed()) [[unlikely]]
      SettleBackward();
  }

  // Stays where it is, unless that is covered and in a table that is older than the tombstone.
  void SkipTablesHiddenBy(const Coverage& coverage, Direction direction);

 private:
  const LiveTable& table() const { return *run_[table_]; }
  // A seek must not land in the part of a table that has been trimmed off.
  std::string_view InTable(std::string_view key) const {
    return table().is_trimmed() ? std::max(key, table().range().smallest) : key;
  }

  // These go on until `rows_` is at a key of the run, or there is none.
  [[gnu::noinline]] void SettleForward();
  [[gnu::noinline]] void SettleBackward();
  // The keys that the block which `rows_` has failed on may hold, if it can be passed over.
  std::optional<std::pair<std::string, std::string>> ExcuseFailure();

  Run run_;
  DeletedRanges deleted_;
  size_t table_ = 0;
  bool valid_ = false;
  absl::Status status_;
  TableIterator rows_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_RUN_ITERATOR_H_
