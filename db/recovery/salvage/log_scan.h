// Every intact record of a log, past any damage, and the gaps between them.

#ifndef SIFTDB_DB_RECOVERY_SALVAGE_LOG_SCAN_H_
#define SIFTDB_DB_RECOVERY_SALVAGE_LOG_SCAN_H_

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "db/format/batch_format.h"
#include "db/format/wal_format.h"
#include "db/recovery/salvage/damage.h"
#include "db/recovery/salvage/stored_file.h"

namespace siftdb::internal {

struct LogGap {
  Damage damage;
  // Otherwise it is what a crash does to unsynced writes, which `Open` drops.
  bool was_synced = false;
  // Not synced, and no commit follows it in any log: a write that was cut off, or is under way.
  bool is_torn_end = false;
};

struct LoggedEvent : WalEvent {
  Sequence sequence{};
  // No commit is made after an event that failed, so one that follows proves that it took effect.
  bool is_confirmed = false;
};

struct LogScan {
  std::shared_ptr<const std::string> bytes;
  std::vector<WalRecord> batches;  // they point into those
  std::vector<LoggedEvent> events;
  std::vector<LogGap> gaps;
  uint64_t synced_bytes = 0;  // as this log, the manifest or a later log shows

  bool WasSynced(const WalRecord& batch) const {
    return batch.body.data() < bytes->data() + synced_bytes;
  }
  void ForEachChange(absl::FunctionRef<void(const Change&, const Entry&)> visit) const;
};

// `logs` are one database's, oldest first; a writer may be appending to them. An error is one that
// is no damage.
absl::StatusOr<std::vector<LogScan>> ScanLogs(std::span<const StoredLog> logs);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_SALVAGE_LOG_SCAN_H_
