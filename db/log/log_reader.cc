#include "db/log/log_reader.h"

#include <algorithm>

#include "util/base/status.h"

namespace siftdb::internal {

absl::StatusOr<LogReader> LogReader::Open(std::string_view log) {
  SIFTDB_ASSIGN_OR_RETURN(const LogId id, DecodeLogHeader(log));
  return LogReader(log, id);
}

std::optional<LogRecord> LogReader::Next() {
  std::optional<LogRecord> record = DecodeLogRecord(log_, id_, offset_);
  if (record.has_value()) offset_ = record->body.end() - log_.begin();
  return record;
}

uint64_t LogReader::SyncedBytesClaimedAhead() const {
  // No record starts in the zeros that a mapped log has reserved.
  const size_t end = log_.find_last_not_of('\0');
  uint64_t claimed = 0;
  for (LogReader ahead = *this; ahead.offset_ < end;) {
    if (const std::optional<LogRecord> record = ahead.Next()) {
      claimed = std::max(claimed, record->synced_bytes);
    } else {
      ++ahead.offset_;
    }
  }
  return claimed;
}

}  // namespace siftdb::internal
