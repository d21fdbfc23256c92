// Reads the records of one log that is in memory.

#ifndef SIFTDB_DB_LOG_LOG_READER_H_
#define SIFTDB_DB_LOG_LOG_READER_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "db/log/log_format.h"

namespace siftdb::internal {

class LogReader {
 public:
  // `log` must outlive the reader and its records.
  static absl::StatusOr<LogReader> Open(std::string_view log);

  LogId id() const { return id_; }

  // Where the records read so far end.
  uint64_t offset() const { return offset_; }

  // Nothing at the end of the log, and at the first bytes that are not an intact record.
  std::optional<LogRecord> Next();

  // The most that any intact record after `offset()`, past any damage, says had been synced.
  uint64_t SyncedBytesClaimedAhead() const;

 private:
  LogReader(std::string_view log, LogId id) : log_(log), id_(id) {}

  std::string_view log_;
  LogId id_;
  uint64_t offset_ = kLogHeaderBytes;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_LOG_LOG_READER_H_
