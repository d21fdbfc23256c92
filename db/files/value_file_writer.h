// Writes one value file in a database's directory. The file is not listed, so it goes with its last
// user unless someone says otherwise. Safe to share between threads.
//
// The first failure is final, as it is for a log: after a failed sync, a second one would succeed
// without writing the pages.

#ifndef SIFTDB_DB_FILES_VALUE_FILE_WRITER_H_
#define SIFTDB_DB_FILES_VALUE_FILE_WRITER_H_

#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/files/table_cache.h"
#include "db/files/value_file.h"
#include "table/blob/value_file_builder.h"
#include "util/base/compression.h"
#include "util/fs/file_system.h"
#include "util/kv/value_ref.h"
#include "util/sync/lock_order.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class ValueFileWriter {
 public:
  static absl::StatusOr<std::shared_ptr<ValueFileWriter>> Create(TableCache& cache,
                                                                 WriteMode mode = WriteMode::kBulk);

  ValueFileWriter(TableCache& cache, std::shared_ptr<ValueFile> file,
                  std::unique_ptr<WritableFile> output, uint64_t failed_directory_syncs);

  const std::shared_ptr<ValueFile>& file() const { return file_; }
  // Whether the next value belongs in another file.
  bool IsFull(uint64_t usual_bytes) const;

  // Lends out the builder. The records must not have ended.
  template <typename Use>
  auto With(Use use) -> decltype(use(std::declval<ValueFileBuilder&>())) {
    const MutexLock lock(mutex_);
    SIFTDB_RETURN_IF_ERROR(failure_);
    auto outcome = use(*builder_);
    if (!outcome.ok()) failure_ = StatusOf(outcome);
    is_synced_ = false;
    return outcome;
  }

  // Writes all that a finished file has, without waiting for the disk. No value can follow.
  absl::Status EndRecords();
  // These make the file's name durable too, and hold up no append. Both do nothing once it is
  // finished.
  absl::Status Sync();
  absl::Status Finish();
  // Also after a failed append, which leaves the earlier records whole.
  absl::Status SyncWhatWasWritten();

 private:
  static absl::Status StatusOf(const absl::Status& status) { return status; }
  static absl::Status StatusOf(const absl::StatusOr<ValueRef>& ref) { return ref.status(); }

  // These let go of `mutex_` while they wait.
  absl::Status SyncOpenFile() ABSL_EXCLUSIVE_LOCKS_REQUIRED(sync_mutex_, mutex_);
  absl::Status SyncWith(absl::FunctionRef<absl::Status()> sync_contents)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(sync_mutex_, mutex_);

  Directory& directory_;
  const std::shared_ptr<ValueFile> file_;
  // These two are as of its creation.
  const uint64_t free_bytes_;
  const uint64_t failed_directory_syncs_;

  Mutex sync_mutex_{LockRank::kValueSync};
  absl::Status sync_failure_ ABSL_GUARDED_BY(sync_mutex_);
  bool has_durable_name_ ABSL_GUARDED_BY(sync_mutex_) = false;

  mutable Mutex mutex_{LockRank::kValueWriter};
  std::unique_ptr<ValueFileBuilder> builder_ ABSL_GUARDED_BY(mutex_);  // null once finished
  std::optional<ValueFileLayout> layout_ ABSL_GUARDED_BY(mutex_);  // once the records have ended
  TableCache::WriterCount counted_ ABSL_GUARDED_BY(mutex_);
  absl::Status failure_ ABSL_GUARDED_BY(mutex_);
  bool is_synced_ ABSL_GUARDED_BY(mutex_) = false;  // once the sync that is under way has ended
};

// Cuts a stream of large values into finished value files. For one thread at a time.
class NewValueFiles {
 public:
  NewValueFiles(TableCache& cache, Codec codec, uint64_t file_bytes)
      : cache_(cache), codec_(codec), file_bytes_(file_bytes) {}

  absl::StatusOr<ValueRef> Add(std::string_view key, std::string_view value);
  absl::StatusOr<ValueFiles> Finish();

 private:
  absl::Status FinishFile();

  TableCache& cache_;
  const Codec codec_;
  const uint64_t file_bytes_;
  ValueFiles finished_;
  std::shared_ptr<ValueFileWriter> writer_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FILES_VALUE_FILE_WRITER_H_
