// One open table file, its filters, and the file's lifetime. Safe to share between threads.

#ifndef SIFTDB_DB_FILES_TABLE_HANDLE_H_
#define SIFTDB_DB_FILES_TABLE_HANDLE_H_

#include <atomic>
#include <memory>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "db/format/file_names.h"
#include "table/format/table_filters.h"
#include "table/read/table.h"
#include "util/base/clock.h"
#include "util/cache/memory_ledger.h"
#include "util/kv/entry.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class TableCache;

class TableHandle {
 public:
  TableHandle(std::shared_ptr<TableCache> cache, FileNumber number, std::unique_ptr<Table> table);
  TableHandle(const TableHandle&) = delete;
  TableHandle& operator=(const TableHandle&) = delete;
  ~TableHandle();

  FileNumber number() const { return number_; }
  const Table& table() const { return *table_; }

  // For an ingest, before anything else can see the table.
  void SetGlobals(Sequence sequence, WallTime deadline) { table_->SetGlobals(sequence, deadline); }

  // With the end keys by which it is found.
  size_t index_bytes() const;
  // For what its entries have been read into, in place of any earlier charge. One thread at a time.
  void ChargeContents(size_t size_bytes);

  // Null while they are not in memory. A version keeps those that it found when it was made.
  std::shared_ptr<const TableFilters> filters() const;
  // Whether they take memory: they are loaded, or a version still keeps them.
  bool are_filters_charged() const;
  bool are_filters_damaged() const { return filters_are_damaged_; }
  // Does nothing if they are there already, the memory budget has no room, or they have once been
  // found damaged.
  absl::Status LoadFilters();
  // The same, but leaves damage for `LoadFilters` to find and report.
  absl::Status TryFilters();
  void UnloadFilters();

  // While no manifest that could survive a crash lists the table, its file goes with its last user.
  void SetListed(bool listed) { listed_ = listed; }

 private:
  const std::shared_ptr<TableCache> cache_;
  const FileNumber number_;
  std::unique_ptr<Table> table_;
  const MemoryLedger::Charge index_charge_;
  MemoryLedger::Charge contents_charge_{nullptr, {}};
  std::atomic<bool> listed_ = true;
  std::atomic<bool> filters_are_damaged_ = false;

  mutable Mutex mutex_;
  std::shared_ptr<const TableFilters> filters_ ABSL_GUARDED_BY(mutex_);
  std::weak_ptr<const TableFilters> last_read_filters_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FILES_TABLE_HANDLE_H_
