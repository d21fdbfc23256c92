// Keeps the manifest on disk: appends each edit to the edit log, and writes the whole anew once
// that has outgrown it. So an edit costs about its own size. Safe to share between threads.
//
// The whole is renamed into place and names its edit log, so another process can read both at any
// moment. Each edit is synced and then marked as synced, which tells a torn tail from damage just
// as in a WAL.

#ifndef SIFTDB_DB_CATALOG_MANIFEST_H_
#define SIFTDB_DB_CATALOG_MANIFEST_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "db/catalog/retention.h"
#include "db/files/file_numbers.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "db/format/manifest_state.h"
#include "db/wal/wal_writer.h"
#include "util/fs/file_system.h"
#include "util/kv/entry.h"
#include "util/sync/lock_order.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class Manifest {
 public:
  static constexpr uint64_t kLeastEditLogBytes = uint64_t{1} << 20;

  // `state` is as it was read, or new. An edit log may grow to `least_edit_log_bytes` however small
  // the whole is.
  Manifest(Directory& directory, FileNumbers& file_numbers, ManifestState state,
           uint64_t least_edit_log_bytes = kLeastEditLogBytes);

  // With `kLast`, the whole is written and has no edit log, so any truncation of it shows.
  enum class Turn { kOneOfMany, kLast };

  // Checks the edit and makes it durable, and with it the names of the new files that it lists.
  // Their contents must be synced already. Counters that it has too low are raised. An edit that
  // only moves tables is left for the next to sync, since a crash that takes it loses nothing.
  //
  // After a failure either state may be what survives a crash, so the files of both must be kept.
  // Edits are then refused until `ForgetFailure`: a sync that failed may have dropped names that
  // another job is about to list.
  absl::Status Write(ManifestEdit edit, Turn turn = Turn::kOneOfMany);
  void ForgetFailure();
  bool has_failed() const;
  // Whether a crash could leave another state than the one in memory.
  bool is_in_doubt() const;

  // For when room is short: the next edit replaces an edit log that has outgrown the whole by a few
  // blocks. Returns whether there is one.
  bool ShedEdits();

  FamilyId next_family_id() const;
  HistoryLimits history_limits() const;

  // As in db/catalog/retention.h.
  std::vector<FileNumber> Retain(const Retirement& retirement, WallTime now,
                                 ManifestEdit& edit) const;
  bool HasStaleHistory(WallTime now) const;
  std::vector<FileNumber> ListedWals() const;
  // At most what the whole would take now.
  uint64_t size_bytes() const;

  // Those of `files` that no manifest which could survive a crash lists.
  std::vector<FileName> Unlisted(std::vector<FileName> files) const;

 private:
  absl::Status Append(const ManifestEdit& edit) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Rewrite(ManifestEdit& edit, Turn turn) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Replace(const ManifestState& next) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Directory& directory_;
  FileNumbers& file_numbers_;
  const uint64_t least_edit_log_bytes_;

  mutable Mutex mutex_{LockRank::kManifest};
  ManifestState state_ ABSL_GUARDED_BY(mutex_);
  // Null until this process has written the whole, and after a failure: as with a WAL, bytes that
  // can be read from an older one may never have reached the disk.
  std::unique_ptr<WalWriter> edit_log_ ABSL_GUARDED_BY(mutex_);
  uint64_t whole_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
  // Those that came before every file that an edit may yet list.
  uint64_t failed_directory_syncs_ ABSL_GUARDED_BY(mutex_) = directory_.failed_syncs();
  // Set until an edit of our own has succeeded, and after one that may have been stored though it
  // failed. The disk may then say other than `state_`, and list any file below this number.
  std::optional<FileNumber> in_doubt_below_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_CATALOG_MANIFEST_H_
