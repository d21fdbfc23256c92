// The files that must be synced before the records read so far are sure to survive a power loss.
// That takes all that precedes them too, since recovery stops at the first hole.

#ifndef SIFTDB_DB_FEED_UNSYNCED_FILES_H_
#define SIFTDB_DB_FEED_UNSYNCED_FILES_H_

#include <cstdint>
#include <memory>
#include <set>
#include <utility>

#include "absl/status/status.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "db/format/wal_format.h"
#include "util/fs/file_system.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

class UnsyncedFiles {
 public:
  UnsyncedFiles(Directory& directory, DatabaseId database)
      : directory_(directory), database_(database) {}

  // For each record, in order. It ends at `end_offset`.
  void NoteRecord(const WalMetadata& wal, const WalRecord& record, uint64_t end_offset);
  // For each large value of the last record.
  void NoteValue(const ValueRef& ref);

  absl::Status Sync();

 private:
  Directory& directory_;
  const DatabaseId database_;
  WalMetadata wal_;               // of the last record
  uint64_t last_commit_end_ = 0;  // in that log
  std::set<std::pair<FileKind, FileNumber>> files_;
  std::unique_ptr<FileLock> announcement_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FEED_UNSYNCED_FILES_H_
