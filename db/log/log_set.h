// The logs that hold what the tables do not yet: some older ones, the live one, and a spare.
//
// The spare is made and listed in the manifest by a background job, so changing logs costs the
// writer one small append and no sync.

#ifndef SIFTDB_DB_LOG_LOG_SET_H_
#define SIFTDB_DB_LOG_LOG_SET_H_

#include <memory>
#include <string_view>
#include <vector>

#include "db/log/log_writer.h"
#include "db/manifest/manifest.h"
#include "db/work_counters.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class LogSet {
 public:
  LogSet(Directory& directory, Manifest& manifest, WriteMode mode, LogCounters& counters)
      : directory_(directory), manifest_(manifest), mode_(mode), counters_(counters) {}

  // For the one thread that is writing.

  absl::Status Append(Sequence first, std::string_view changes);
  // Older logs first, so that what survives a power loss has no hole in it.
  absl::Status Sync();
  // Goes on in the spare, which must be there. `last` is the last sequence number written so far.
  absl::Status Rotate(Sequence last);

  // The last sequence number of the older logs that are too many or too large to keep, or 0.
  Sequence EndOfExcess(size_t max_count, uint64_t max_bytes) const;

  // For background jobs, beside the writer.

  bool has_spare() const;
  absl::Status MakeSpare();
  // Syncs the older logs, up to the one that holds `through`, that end after `after`. Returns how
  // to list them with their final sizes.
  absl::StatusOr<std::vector<ListedLog>> SealOlder(Sequence after, Sequence through);
  // The older logs that tables holding everything up to `flushed` make needless.
  std::vector<FileNumber> CoveredBy(Sequence flushed) const;
  // Removes those, once the manifest no longer lists them.
  void Retire(std::span<const FileNumber> covered);

  // With no writer and no job running.

  // Lists two new logs in place of all others. Everything written must be in tables.
  absl::Status Restart();
  // Syncs every log, and lists it with its final size.
  absl::Status SealAll();

 private:
  struct OlderLog {
    std::shared_ptr<LogWriter> writer;  // shared, as it may be retired in the middle of a sync
    Sequence last_sequence;
    uint64_t size_bytes;
  };

  absl::StatusOr<std::unique_ptr<LogWriter>> NewLog();
  absl::Status AppendRecord(LogRecordType type, uint64_t number, std::string_view body);
  std::vector<OlderLog> Older() const;

  Directory& directory_;
  Manifest& manifest_;
  const WriteMode mode_;
  LogCounters& counters_;

  std::unique_ptr<LogWriter> live_;  // null until `Restart`
  bool has_unsynced_writes_ = false;

  Mutex older_writers_mutex_;  // the writer and a flush may both sync them

  mutable Mutex mutex_;
  std::vector<OlderLog> older_ ABSL_GUARDED_BY(mutex_);  // oldest first
  std::unique_ptr<LogWriter> spare_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_LOG_LOG_SET_H_
