// Appends records to one log. One thread at a time writes it, and any may `AwaitSync` beside that
// one. Once the writing has ended, it is safe to share.
//
// The first failure is final. In particular a failed sync is never tried again: the kernel has
// marked those pages clean, so a second sync would succeed without writing them.

#ifndef SIFTDB_DB_WAL_WAL_WRITER_H_
#define SIFTDB_DB_WAL_WAL_WRITER_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "db/format/wal_format.h"
#include "util/fs/file_system.h"
#include "util/sync/lock_order.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class WalWriter {
 public:
  // The new log's header is synced, though not its name.
  static absl::StatusOr<std::unique_ptr<WalWriter>> Create(Directory& directory,
                                                           const FileName& name, WriteMode mode);

  WalWriter(std::unique_ptr<WritableFile> file, const FileName& name, WalId id)
      : file_(std::move(file)), name_(name), id_(id) {}

  const FileName& name() const { return name_; }
  WalId id() const { return id_; }
  uint64_t size_bytes() const { return size_bytes_; }
  // 0 until the first sync after the header's.
  uint64_t synced_bytes() const { return synced_bytes_; }

  absl::Status sync_failure() const {
    const MutexLock lock(sync_mutex_);
    return sync_failure_;
  }

  WalMetadata Metadata() const {
    const MutexLock lock(sync_mutex_);
    return {name_.number, id_, file_ == nullptr ? std::optional(size_bytes_) : std::nullopt};
  }

  absl::Status Append(WalRecordType type, uint64_t number, std::string_view body);
  void ContinueBurst(uint64_t size_bytes) { file_->ContinueBurst(size_bytes); }
  // In place of an append that is known to fail. Returns the first failure.
  absl::Status Fail(const absl::Status& failure) {
    failure_.Update(failure);
    return failure_;
  }
  absl::Status Sync();
  // Its two halves. The first returns the size that the second makes durable.
  absl::StatusOr<uint64_t> StartSync();
  absl::Status AwaitSync(uint64_t size_bytes);

  // Gives back reserved space, syncs and closes the file. Only `Sync` may follow.
  absl::Status Finish();

 private:
  absl::Status SyncAll() ABSL_EXCLUSIVE_LOCKS_REQUIRED(sync_mutex_);
  absl::Status SyncUpTo(uint64_t size_bytes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(sync_mutex_);
  bool IsSynced(uint64_t size_bytes) const {
    return size_bytes <= synced_bytes_ || size_bytes == kWalHeaderBytes;
  }

  std::unique_ptr<WritableFile> file_;
  const FileName name_;
  const WalId id_;
  uint64_t size_bytes_ = kWalHeaderBytes;
  std::atomic<uint64_t> synced_bytes_ = 0;
  absl::Status failure_;

  // Of two syncs at once, the kernel would tell only one of a failure.
  mutable Mutex sync_mutex_{LockRank::kWalSync};
  absl::Status sync_failure_ ABSL_GUARDED_BY(sync_mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WAL_WAL_WRITER_H_
