// The table files of one database, and what they share: descriptors, the block cache, counters.
//
// Each open table keeps the store alive, so an iterator can outlive the database. Safe to share
// between threads.

#ifndef SIFTDB_DB_TREE_TABLE_STORE_H_
#define SIFTDB_DB_TREE_TABLE_STORE_H_

#include <atomic>
#include <memory>
#include <set>

#include "db/file_names.h"
#include "db/manifest/manifest_state.h"
#include "siftdb/options.h"
#include "table/table.h"
#include "util/descriptor_cache.h"

namespace siftdb::internal {

class TableStore;

// A table that some version, iterator or job is using.
class LiveTable {
 public:
  LiveTable(std::shared_ptr<TableStore> store, FileNumber number, std::unique_ptr<Table> table);
  ~LiveTable();

  FileNumber number() const { return number_; }
  const Table& table() const { return *table_; }
  KeyRange range() const { return table_->properties().range(); }
  uint64_t key_count() const { return table_->properties().key_count; }
  uint64_t size_bytes() const { return table_->file().size_bytes(); }
  uint64_t filter_bytes() const {
    return table_->filter() != nullptr ? table_->filter()->bits().size() : 0;
  }

  // Call once no manifest that could survive a crash lists the table. Its file then goes with its
  // last user.
  void MarkObsolete() const { obsolete_ = true; }

 private:
  const std::shared_ptr<TableStore> store_;
  const FileNumber number_;
  std::unique_ptr<Table> table_;
  mutable std::atomic<bool> obsolete_ = false;
};

using TableRef = std::shared_ptr<const LiveTable>;

class TableStore : public std::enable_shared_from_this<TableStore> {
 public:
  TableStore(std::shared_ptr<Directory> directory, DatabaseId database, const Options& options);

  // `DataLoss` unless the file is the very table that is listed.
  absl::StatusOr<TableRef> Open(const ListedTable& listed);

  bool IsInUse(FileNumber number) const;

  // The directory may now be another writer's, so files may vanish and none is ours to remove.
  void NoteUnlocked();

  void CloseDescriptors() { descriptors_.CloseAll(); }

  Directory& directory() const { return *directory_; }
  const BlockCache& cache() const { return cache_; }
  ReadCounters& counters() { return counters_; }

 private:
  friend class LiveTable;
  class File;

  std::string NameOf(FileNumber number) const {
    return FileName{FileKind::kTable, number, database_}.ToString();
  }
  void Release(FileNumber number, bool obsolete);
  absl::Status ExplainMissing(FileNumber number, const absl::Status& missing) const;

  const DatabaseId database_;
  const std::shared_ptr<Directory> directory_;
  const ReadMode read_mode_;
  const ForkDetector fork_;
  DescriptorCache own_descriptors_;
  DescriptorCache& descriptors_;
  BlockCache cache_;
  ReadCounters counters_;

  mutable Mutex mutex_;
  std::set<FileNumber> in_use_ ABSL_GUARDED_BY(mutex_);
  bool locked_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_TREE_TABLE_STORE_H_
