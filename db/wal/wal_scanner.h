// Reads the records of one log that is in memory: a WAL, or the manifest's edit log. Recovery stops
// at the first gap, and salvage goes on past it.

#ifndef SIFTDB_DB_WAL_WAL_SCANNER_H_
#define SIFTDB_DB_WAL_WAL_SCANNER_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "db/format/wal_format.h"

namespace siftdb::internal {

class WalScanner {
 public:
  // `log` must outlive the reader and its records.
  static absl::StatusOr<WalScanner> Open(std::string_view log, WalId expected);

  // For a log whose header cannot be trusted.
  WalScanner(std::string_view log, WalId id);

  WalId id() const { return id_; }

  // Where the records read so far end.
  uint64_t offset() const { return offset_; }

  // Nothing at the end of the log, and at the first bytes that are not an intact record.
  std::optional<WalRecord> Next();

  // Moves on to the next intact record, if `Next` is not at one. False if there is none.
  bool SkipGap();

  // Where the zeros that a mapped log has reserved begin.
  uint64_t written_bytes() const { return written_bytes_; }

  // The most that any intact record after `offset()`, past any damage, says had been synced.
  uint64_t SyncedBytesClaimedAhead() const;

 private:
  std::string_view log_;
  WalId id_;
  uint64_t written_bytes_;
  uint64_t offset_ = kWalHeaderBytes;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WAL_WAL_SCANNER_H_
