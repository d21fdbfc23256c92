// A table that some version, iterator or job is using. Safe to share between threads.

#ifndef SIFTDB_DB_TREE_LIVE_TABLE_H_
#define SIFTDB_DB_TREE_LIVE_TABLE_H_

#include <atomic>
#include <cstdint>
#include <memory>

#include "db/file_names.h"
#include "db/manifest/manifest_state.h"
#include "table/read/table.h"
#include "util/cache/memory_ledger.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class TableStore;

class LiveTable {
 public:
  LiveTable(std::shared_ptr<TableStore> store, const ListedTable& listed,
            std::unique_ptr<Table> table);
  ~LiveTable();

  FileNumber number() const { return number_; }
  const Table& table() const { return *table_; }
  const TableProperties& properties() const { return table_->properties(); }
  KeyRange range() const { return properties().range(); }
  uint64_t key_count() const { return properties().key_count; }
  uint64_t size_bytes() const { return table_->file().size_bytes(); }
  // Of the keys' filter, as stored.
  uint64_t filter_bytes() const { return table_->file().footer().filter.size; }

  ListedTable Listing(uint8_t level) const {
    return {level, number_, size_bytes(), table_->file().footer().id, properties().base_sequence()};
  }

  // Null while they are not in memory. A version keeps those that it found when it was made.
  std::shared_ptr<const TableFilters> filters() const;
  // Does nothing if they are there already, or the memory budget has no room.
  absl::Status LoadFilters() const;
  void UnloadFilters() const;

  // While no manifest that could survive a crash lists the table, its file goes with its last user.
  void SetListed(bool listed) const { listed_ = listed; }

 private:
  const std::shared_ptr<TableStore> store_;
  const FileNumber number_;
  std::unique_ptr<Table> table_;
  const MemoryLedger::Charge index_charge_;
  mutable std::atomic<bool> listed_ = true;

  mutable Mutex mutex_;
  mutable std::shared_ptr<const TableFilters> filters_ ABSL_GUARDED_BY(mutex_);
};

using TableRef = std::shared_ptr<const LiveTable>;

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TREE_LIVE_TABLE_H_
