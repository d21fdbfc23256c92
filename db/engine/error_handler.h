// Gets a database from a background error back to accepting writes, which is also how one starts.
// Safe to share between threads.
//
// Old logs are never trusted again: a sync that failed, in this process or an earlier one, leaves
// pages that can be read but will never reach the disk. So all that is in memory goes into new
// tables, and new logs are started. On a full disk there is no room for that until something has
// been deleted, so deletions have a way of their own, which writes only to the manifest.

#ifndef SIFTDB_DB_ENGINE_ERROR_HANDLER_H_
#define SIFTDB_DB_ENGINE_ERROR_HANDLER_H_

#include <cstdint>
#include <optional>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/background/job_runner.h"
#include "db/background/scheduler.h"
#include "db/catalog/catalog.h"
#include "db/catalog/edits.h"
#include "db/catalog/manifest.h"
#include "db/files/disk_reserve.h"
#include "db/files/table_cache.h"
#include "db/state/background_error.h"
#include "db/state/snapshot_list.h"
#include "db/version/column_family_set.h"
#include "db/wal/wal_set.h"
#include "db/write/commit_pipeline.h"
#include "util/sync/lock_order.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class ErrorHandler {
 public:
  ErrorHandler(ColumnFamilySet& families, TableCache& tables, WalSet& wals, Manifest& manifest,
               Catalog& catalog, JobRunner& jobs, Scheduler& scheduler, CommitPipeline& pipeline,
               const SnapshotList& snapshots, BackgroundError& error, uint64_t reserve_bytes)
      : families_(families),
        tables_(tables),
        wals_(wals),
        manifest_(manifest),
        catalog_(catalog),
        jobs_(jobs),
        scheduler_(scheduler),
        pipeline_(pipeline),
        snapshots_(snapshots),
        error_(error),
        reserve_(tables.directory(), tables.database(), reserve_bytes) {}

  // Does nothing if there is no error. Background jobs start again only once they are scheduled.
  absl::Status Resume() noexcept;

  // Commits an edit that frees space though the disk is full, and then tries to resume. Nothing if
  // a full disk is not the error.
  std::optional<absl::StatusOr<Sequence>> CommitOnFullDisk(const OrderedEdit& edit) noexcept;

  // Once a period: keeps the reserve in step with the database, and on a full disk tries to resume.
  void Tend() noexcept;

  // After a family has been created, since the disk may fill before the next period.
  void NoteNewFamily() noexcept;

  // Makes being closed the error for good, and returns the one before.
  absl::Status Close();

  // After `Close`, with no job running: saves what is in memory to new files.
  absl::Status SaveMemtables() noexcept;

 private:
  absl::Status Restart() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ResumeAfterDeletion() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void RestartUnasked() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status TryRestart();
  absl::Status TryRestartOnLoan() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Settle() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status SecureEarlierWrites(const OrderedEdit& deletion);
  absl::StatusOr<Sequence> CommitWithoutWal(const OrderedEdit& edit)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status HoldReserve() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ReclaimSpace() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void RemoveLeftovers();

  ColumnFamilySet& families_;
  TableCache& tables_;
  WalSet& wals_;
  Manifest& manifest_;
  Catalog& catalog_;
  JobRunner& jobs_;
  Scheduler& scheduler_;
  CommitPipeline& pipeline_;
  const SnapshotList& snapshots_;
  BackgroundError& error_;

  FileNumber first_own_file_{};  // set by the first restart, before it writes any

  Mutex mutex_{LockRank::kLifecycle};
  DiskReserve reserve_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  size_t new_families_ ABSL_GUARDED_BY(mutex_) = 0;
  bool has_tried_recovered_files_ ABSL_GUARDED_BY(mutex_) = false;
  // An attempt fills the disk for a moment, so those that `Tend` makes get rarer.
  int periods_between_attempts_ ABSL_GUARDED_BY(mutex_) = 1;
  int periods_waited_ ABSL_GUARDED_BY(mutex_) = 0;
  // Since, and at, the last attempt that followed a deletion.
  size_t deletions_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t free_at_attempt_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ENGINE_ERROR_HANDLER_H_
