// Every intact record of a log, past any damage, and the gaps between them.

#ifndef SIFTDB_TOOLS_SALVAGE_LOG_SCAN_H_
#define SIFTDB_TOOLS_SALVAGE_LOG_SCAN_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "db/format/batch_format.h"
#include "tools/salvage/damage.h"
#include "tools/salvage/stored_file.h"

namespace siftdb::tools {

struct LogGap {
  Damage damage;
  // Otherwise it is what a crash does to unsynced writes, which `Open` drops.
  bool was_synced = false;
  // Not synced, and no batch follows it in any log: a write that was cut off, or is under way.
  bool is_torn_end = false;
};

struct LogScan {
  std::shared_ptr<const std::string> bytes;
  std::vector<internal::WalRecord> batches;  // they point into those
  std::vector<LogGap> gaps;

  void ForEachChange(
      absl::FunctionRef<void(const internal::Change&, internal::Sequence)> visit) const;
};

// `logs` are one database's, oldest first; a writer may be appending to them. An error is one that
// is no damage.
absl::StatusOr<std::vector<LogScan>> ScanLogs(std::span<const StoredLog> logs);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_SALVAGE_LOG_SCAN_H_
