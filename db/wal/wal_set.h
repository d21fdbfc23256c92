// The write-ahead logs that hold what the tables do not yet: some older ones, the live one, and a
// spare. A background job makes the spare and has the catalog list it, so changing logs costs the
// writer one small append and no sync.

#ifndef SIFTDB_DB_WAL_WAL_SET_H_
#define SIFTDB_DB_WAL_WAL_SET_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/files/file_numbers.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "db/format/wal_format.h"
#include "db/state/counters.h"
#include "db/wal/value_log.h"
#include "db/wal/wal_writer.h"
#include "util/fs/file_system.h"
#include "util/kv/entry.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class WalSet {
 public:
  // What an earlier process has left, up to the first `Restart`.
  struct Inheritance {
    std::vector<KeptWal> wals = {};
    Sequence visible{};  // which may be a gap further on than those
    std::set<FileNumber> unsealed = {};
  };

  // The live log as it was when a sync started.
  struct StartedSync {
    FileNumber number;
    std::weak_ptr<WalWriter> writer;  // so that a retired one is not closed under the commit lock
    std::shared_ptr<ValueLog> values;
    uint64_t size_bytes;
  };

  WalSet(Directory& directory, FileNumbers& file_numbers, WriteMode mode, bool keeps_history,
         Inheritance inherited)
      : directory_(directory),
        file_numbers_(file_numbers),
        mode_(mode),
        keeps_history_(keeps_history),
        inherited_(std::move(inherited)) {}

  // Whether logs stay for the change feed, and so must be durable and hold their values.
  bool keeps_history() const { return keeps_history_; }

  WriteMode value_file_mode() const {
    return MayMap(mode_) ? WriteMode::kMappedBulk : WriteMode::kBulk;
  }
  uint64_t FreeBytes() const { return directory_.FreeBytes(); }
  const WalCounters& counters() const { return counters_; }

  // Under the commit lock.

  absl::Status Append(WalRecordType type, Sequence first, std::string_view body);
  bool has_unsynced_writes() const { return has_unsynced_writes_; }
  absl::Status Sync();
  // The same in steps, with `AwaitSync` between them. The last needs the log to be live still.
  absl::StatusOr<StartedSync> StartSync();
  bool IsLive(const StartedSync& sync) const { return sync.number == live_->name().number; }
  absl::Status MarkSynced(const StartedSync& sync);
  // Every record so far has taken effect. The mark after a sync is no commit, and is not synced.
  void NoteCommitted() {
    committed_bytes_ = has_unsynced_writes_
                           ? live_->size_bytes()
                           : std::max<uint64_t>(live_->synced_bytes(), kWalHeaderBytes);
  }
  // Those since never will, and no commit gets a number up to `last`.
  void NoteFailure(Sequence last) { last_failed_ = last; }

  // Goes on in the spare, which must be there. `last` is the last sequence number written so far.
  absl::Status Rotate(Sequence last);
  // With its value files, as in all bounds on the logs.
  uint64_t live_bytes() const { return live_->size_bytes() + live_value_bytes_; }
  void NoteValueBytes(uint64_t bytes) { live_value_bytes_ += bytes; }
  // Whether a sync is less work than making and listing another log.
  bool IsShort() const;
  // The last sequence number of the older logs that are too many or too large to keep, or 0.
  Sequence EndOfExcess(size_t max_count, uint64_t max_bytes) const;

  // Beside the writer.

  // Older logs first, so that what survives a power loss has no hole in it.
  absl::Status AwaitSync(const StartedSync& sync);

  bool has_spare() const { return has_spare_; }
  // Counts a large value that is about to be committed. Whether there were some before the last
  // sync, and neither those nor the ones since come to `limit_bytes`.
  bool IsOneOfFewPerSync(uint64_t value_bytes, uint64_t limit_bytes) {
    const uint64_t before = value_bytes_before_sync_;
    return std::max(value_bytes_since_sync_ += value_bytes, before) < limit_bytes && before > 0;
  }
  std::shared_ptr<ValueLog> live_values() const;
  // A new log, for the catalog to list.
  absl::StatusOr<std::unique_ptr<WalWriter>> Create();
  void SetSpare(std::unique_ptr<WalWriter> spare);

  // Syncs the older logs, up to the one that holds `through`, that end after `after`. Returns how
  // to list those that had no final size before.
  absl::StatusOr<std::vector<WalMetadata>> FinishOlder(Sequence after, Sequence through);

  // Each older log has a descriptor until it is finished. This is the last sequence number of those
  // that are too many, or nothing.
  std::optional<Sequence> EndOfTooManyUnfinished() const;

  // The older logs that are needless once everything up to `flushed` is in tables.
  std::vector<KeptWal> CoveredBy(Sequence flushed) const;

  // The last number of the older log that has `sequence`, if one has.
  std::optional<Sequence> EndOfWalWith(Sequence sequence) const;

  // Syncs a log that is no longer written, unless that has been done.
  absl::Status Secure(const KeptWal& wal);
  // Once the manifest lists `retired` as kept at most, and `needless` not at all.
  void Retire(std::span<const KeptWal> retired, std::span<const FileNumber> needless);
  // Freeing a large file's pages takes milliseconds, so this is a step of its own, under no lock.
  void RemoveRetired();

  // With no writer and no job running.

  // But for the spare. `visible` is the last commit's number.
  std::vector<KeptWal> All(Sequence visible) const;
  Sequence last_failed() const { return last_failed_; }

  // Forgets all others. Everything written must be in tables.
  void Restart(std::unique_ptr<WalWriter> live, std::unique_ptr<WalWriter> spare);
  // Syncs every log, and returns how to list them. No more can be written.
  absl::StatusOr<std::vector<WalMetadata>> FinishAll();
  // Syncs these logs by name, so also those of an earlier process and those that an append has
  // failed on. Once any sync has failed, this does too until `Restart`.
  absl::Status SyncFiles(std::span<const FileNumber> numbers);
  // The first of those does this too. The earlier process may have seen a sync fail.
  void RewriteInherited();

 private:
  struct OlderWal {
    std::shared_ptr<WalWriter> writer;  // shared, as it may be retired in the middle of a sync
    std::shared_ptr<ValueLog> values;
    Sequence last_sequence;
    uint64_t size_bytes;
  };

  std::string NameOf(FileNumber wal) const {
    return FileName{FileKind::kWal, wal, file_numbers_.database()}.ToString();
  }

  absl::Status AppendRecord(WalRecordType type, uint64_t number, std::string_view body);
  // Those that `FinishOlder` has not synced.
  std::vector<OlderWal> Unfinished() const;

  Directory& directory_;
  FileNumbers& file_numbers_;
  const WriteMode mode_;
  const bool keeps_history_;
  const Inheritance inherited_;
  WalCounters counters_;

  std::shared_ptr<WalWriter> live_;  // null until `Restart`
  uint64_t live_value_bytes_ = 0;
  uint64_t committed_bytes_ = kWalHeaderBytes;  // of the live log
  Sequence last_failed_{};
  bool has_unsynced_writes_ = false;
  bool has_rewritten_inherited_ = false;
  absl::Status sync_failure_;  // of `SyncFiles`
  std::atomic<bool> has_spare_ = false;
  std::atomic<uint64_t> value_bytes_before_sync_ = 0;
  std::atomic<uint64_t> value_bytes_since_sync_ = 0;

  mutable Mutex mutex_;
  std::deque<OlderWal> older_ ABSL_GUARDED_BY(mutex_);  // oldest first
  std::shared_ptr<ValueLog> live_values_ ABSL_GUARDED_BY(mutex_) = std::make_shared<ValueLog>();
  std::set<FileNumber> finished_ ABSL_GUARDED_BY(mutex_);
  std::unique_ptr<WalWriter> spare_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::shared_ptr<WalWriter>> retired_ ABSL_GUARDED_BY(mutex_);  // to be closed
  std::vector<FileNumber> needless_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WAL_WAL_SET_H_
