// The open tables and value files of one database, and what they share: the directory, descriptors
// and memory.
//
// Each keeps the cache alive, so an iterator can outlive the database. Safe to share between
// threads.

#ifndef SIFTDB_DB_FILES_TABLE_CACHE_H_
#define SIFTDB_DB_FILES_TABLE_CACHE_H_

#include <map>
#include <memory>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/files/file_numbers.h"
#include "db/files/live_table.h"
#include "db/files/table_handle.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "siftdb/options.h"
#include "util/base/process.h"
#include "util/cache/descriptor_cache.h"
#include "util/cache/memory_ledger.h"
#include "util/fs/file_system.h"
#include "util/fs/read_queue.h"
#include "util/sync/lock_order.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class ValueFile;

class TableCache : public std::enable_shared_from_this<TableCache> {
 public:
  // Whether the manifest in a directory lists a file now.
  using ListingCheck = bool (*)(Directory&, FileNumber);

  // `is_listed` tells a table that a writer has compacted away from one that is lost.
  TableCache(std::shared_ptr<Directory> directory, DatabaseId database, const Options& options,
             ListingCheck is_listed = nullptr);

  // `DataLoss` unless the file is the very table that is listed. One that is open already is
  // shared. Its filters are not loaded.
  absl::StatusOr<TableRef> Open(const FileMetadata& listed);

  bool IsInUse(FileNumber number) const;

  // For value files, which open and close themselves.
  std::shared_ptr<ValueFile> FindValueFile(FileNumber number) const;
  void AddValueFile(FileNumber number, const std::shared_ptr<ValueFile>& file);
  std::unique_ptr<ReadableFile> ReaderOf(const FileName& name, ReadMode mode) const;
  void Release(const FileName& name, bool listed);

  // A value file that is being written keeps a descriptor, and holds one of these meanwhile.
  using WriterCount = std::shared_ptr<const void>;
  WriterCount CountValueWriter() const { return value_writers_; }
  bool MayOpenValueWriter() const {
    return static_cast<size_t>(value_writers_.use_count()) <=
           std::max<size_t>(descriptors_.capacity(), 8);
  }

  // The directory may now be another writer's, so files may vanish and none is ours to remove.
  void NoteUnlocked();

  // Also those of other databases that share its bound.
  void CloseDescriptors() { descriptors_.CloseAll(); }
  // So that reads find a file which has been put in the place of a damaged one.
  void ReopenFiles() { descriptors_.CloseThoseOf(*directory_); }

  DatabaseId database() const { return database_; }
  Directory& directory() const { return *directory_; }
  ReadMode read_mode() const { return read_mode_; }
  FileNumbers& file_numbers() { return file_numbers_; }
  MemoryLedger& ledger() const { return *ledger_; }
  ReadRings& rings() { return rings_; }
  FileName NameOf(FileNumber table) const { return {FileKind::kTable, table, database_}; }

 private:
  class File;

  absl::StatusOr<std::shared_ptr<TableHandle>> OpenHandle(const FileMetadata& listed);
  absl::Status ExplainMissing(const FileName& name, const absl::Status& missing) const;

  const DatabaseId database_;
  const std::shared_ptr<Directory> directory_;
  const ListingCheck is_listed_;
  const ReadMode read_mode_;
  const ForkDetector fork_;
  FileNumbers file_numbers_{database_, FileNumber{1}};
  DescriptorCache own_descriptors_;
  DescriptorCache& descriptors_;
  ReadRings rings_;
  const std::shared_ptr<MemoryLedger> ledger_;
  const WriterCount value_writers_ = std::make_shared<char>();

  mutable Mutex mutex_{LockRank::kTableCache};
  std::map<FileNumber, std::weak_ptr<TableHandle>> in_use_ ABSL_GUARDED_BY(mutex_);
  std::map<FileNumber, std::weak_ptr<ValueFile>> value_files_ ABSL_GUARDED_BY(mutex_);
  bool locked_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FILES_TABLE_CACHE_H_
