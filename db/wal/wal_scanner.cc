#include "db/wal/wal_scanner.h"

#include <algorithm>

#include "util/base/status.h"

namespace siftdb::internal {

absl::StatusOr<WalScanner> WalScanner::Open(std::string_view log, WalId expected) {
  SIFTDB_ASSIGN_OR_RETURN(const WalId id, DecodeWalHeader(log));
  if (id != expected) return absl::DataLossError("this is not the log that the manifest lists");
  return WalScanner(log, id);
}

WalScanner::WalScanner(std::string_view log, WalId id)
    : log_(log), id_(id), written_bytes_(log.find_last_not_of('\0') + 1) {}

std::optional<WalRecord> WalScanner::Next() {
  if (offset_ >= written_bytes_) return std::nullopt;
  std::optional<WalRecord> record = DecodeWalRecord(log_, id_, offset_);
  if (record.has_value()) offset_ = record->body.end() - log_.begin();
  return record;
}

bool WalScanner::SkipGap() {
  for (uint64_t offset = offset_; offset < written_bytes_; ++offset) {
    if (!DecodeWalRecord(log_, id_, offset).has_value()) continue;
    offset_ = offset;
    return true;
  }
  return false;
}

uint64_t WalScanner::SyncedBytesClaimedAhead() const {
  uint64_t claimed = 0;
  for (WalScanner ahead = *this; ahead.SkipGap();) {
    while (const std::optional<WalRecord> record = ahead.Next())
      claimed = std::max(claimed, record->synced_bytes);
  }
  return claimed;
}

}  // namespace siftdb::internal
