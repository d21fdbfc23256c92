// Owns the durable list of files, and hands out file numbers. Safe to share between threads.
//
// The manifest is written whole and renamed into place. A log of edits would be cheaper to append
// to, but this way it is bounded by the live files, has no torn tail to tell from damage, and can
// be read by another process at any moment.

#ifndef SIFTDB_DB_MANIFEST_MANIFEST_H_
#define SIFTDB_DB_MANIFEST_MANIFEST_H_

#include <atomic>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "db/manifest/manifest_state.h"
#include "util/fs/file_system.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class Manifest {
 public:
  // `state` is as it was read. Files up to `last_file_seen` may exist without being listed.
  Manifest(Directory& directory, ManifestState state, FileNumber last_file_seen = {});

  FileName NewFileName(FileKind kind) { return {kind, FileNumber{next_file_number_++}, database_}; }

  // Makes the changed state durable, and with it the names of the new files that it lists. Their
  // contents must be synced already.
  //
  // After a failure either state may be what survives a crash, so the files of both must be kept.
  // Updates are then refused until `ForgetFailure`: a sync that failed may have dropped names that
  // another job is about to list.
  absl::Status Update(absl::FunctionRef<void(ManifestState&)> change);
  void ForgetFailure();

  // Those of `files` that no manifest which could survive a crash lists.
  std::vector<FileName> Unlisted(std::vector<FileName> files) const;

  // Every file made so far has a lower number.
  FileNumber next_file_number() const { return FileNumber{next_file_number_.load()}; }
  DatabaseId database() const { return database_; }

 private:
  absl::Status Store(const ManifestState& state) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Directory& directory_;
  const DatabaseId database_;
  std::atomic<uint64_t> next_file_number_;

  mutable Mutex mutex_;
  ManifestState state_ ABSL_GUARDED_BY(mutex_);
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
  // Set until an update of our own has succeeded, and after one that failed at or past the rename.
  // The disk may then hold another manifest than `state_`, listing any file below this number.
  std::optional<FileNumber> in_doubt_below_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_MANIFEST_MANIFEST_H_
