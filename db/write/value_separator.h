// Takes the large values out of a commit, so that they are written once: to a value file, and not
// to the log and again to a table. Safe to share between threads.
//
// Compressing comes before the commit lock. Appending is under it, like the log's own, so each
// value file belongs to one log and one memtable, and needs no count of the commits still on their
// way. A huge value would hold the lock too long, and its record would be a second copy in memory.
// It is streamed to a file of its own beforehand.

#ifndef SIFTDB_DB_WRITE_VALUE_SEPARATOR_H_
#define SIFTDB_DB_WRITE_VALUE_SEPARATOR_H_

#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/background/scheduler.h"
#include "db/files/table_cache.h"
#include "db/files/value_file_writer.h"
#include "db/format/batch_format.h"
#include "db/version/column_family.h"
#include "db/wal/wal_set.h"
#include "db/write/commit.h"

namespace siftdb::internal {

class ValueSeparator {
 public:
  ValueSeparator(TableCache& tables, WalSet& wals, Scheduler& scheduler, uint64_t bytes_per_sync)
      : tables_(tables), wals_(wals), scheduler_(scheduler), bytes_per_sync_(bytes_per_sync) {}

  // Appends `change`, whose key must outlive `out`, with a reference in place of a large value.
  absl::Status Add(ColumnFamily& family, const Change& change, SeparatedChanges& out) const {
    if (family.IsLarge(change.kind, change.value.size())) [[unlikely]]
      return AddLarge(family, change, out);
    change.AppendTo(out.changes);
    return absl::OkStatus();
  }

  // Under the commit lock, with the families open, just before the changes are logged. Writes the
  // records, and gives the references their addresses. An error is as bad as one of the log.
  absl::Status Store(SeparatedChanges& commit) const noexcept;

  // Under the same hold of the lock, if storing or appending to the log has failed. Gives up the
  // files that the commit began, which may be what has filled the disk.
  static void Abandon(const SeparatedChanges& commit) noexcept;

 private:
  absl::Status AddLarge(ColumnFamily& family, Change change, SeparatedChanges& out) const;
  bool LeavesToFlush(const ColumnFamily& family, size_t value_bytes,
                     const SeparatedChanges& commit) const;
  absl::Status CheckRoom(const ColumnFamily& family) const;
  bool ClaimWriter(FamilyId family, SeparatedChanges& commit) const;
  absl::StatusOr<std::shared_ptr<ValueFileWriter>> WriterFor(
      SeparatedChanges::Pending& value) const;

  TableCache& tables_;
  WalSet& wals_;
  Scheduler& scheduler_;
  const uint64_t bytes_per_sync_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_VALUE_SEPARATOR_H_
