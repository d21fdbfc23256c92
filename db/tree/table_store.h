// The table files of one database, and what they share: descriptors and memory.
//
// Each open table keeps the store alive, so an iterator can outlive the database. Safe to share
// between threads.

#ifndef SIFTDB_DB_TREE_TABLE_STORE_H_
#define SIFTDB_DB_TREE_TABLE_STORE_H_

#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "db/file_names.h"
#include "db/tree/live_table.h"
#include "siftdb/options.h"
#include "util/base/process.h"
#include "util/cache/descriptor_cache.h"
#include "util/cache/memory_ledger.h"
#include "util/fs/file_system.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class TableStore : public std::enable_shared_from_this<TableStore> {
 public:
  TableStore(std::shared_ptr<Directory> directory, DatabaseId database, const Options& options);

  // `DataLoss` unless the file is the very table that is listed. One that is open already is
  // shared. Its filters are not loaded.
  absl::StatusOr<TableRef> Open(const ListedTable& listed);

  bool IsInUse(FileNumber number) const;

  // The directory may now be another writer's, so files may vanish and none is ours to remove.
  void NoteUnlocked();

  void CloseDescriptors() { descriptors_.CloseAll(); }

  DatabaseId database() const { return database_; }
  Directory& directory() const { return *directory_; }
  MemoryLedger& ledger() const { return *ledger_; }
  std::string NameOf(FileNumber number) const {
    return FileName{FileKind::kTable, number, database_}.ToString();
  }

 private:
  friend class LiveTable;
  class File;

  TableRef FindOpen(FileNumber number) const;
  void Release(FileNumber number, bool listed);
  absl::Status ExplainMissing(FileNumber number, const absl::Status& missing) const;

  const DatabaseId database_;
  const std::shared_ptr<Directory> directory_;
  const ReadMode read_mode_;
  const ForkDetector fork_;
  DescriptorCache own_descriptors_;
  DescriptorCache& descriptors_;
  const std::shared_ptr<MemoryLedger> ledger_;

  mutable Mutex mutex_;
  std::map<FileNumber, std::weak_ptr<const LiveTable>> in_use_ ABSL_GUARDED_BY(mutex_);
  bool locked_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TREE_TABLE_STORE_H_
