// Reads on from a place in a database's logs, from each into the next, while a writer may be at
// work. It ends where a recovery would. For one thread at a time.

#ifndef SIFTDB_DB_RECOVERY_WAL_CHAIN_H_
#define SIFTDB_DB_RECOVERY_WAL_CHAIN_H_

#include <cstdint>
#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "db/format/file_names.h"
#include "db/format/wal_format.h"
#include "db/recovery/replay.h"
#include "db/wal/wal_tail.h"

namespace siftdb::internal {

struct WalPlace {
  FileNumber wal{};
  uint64_t offset = kWalHeaderBytes;
};

class WalChain {
 public:
  // `offset` is in the first of `wals`, which must outlive it.
  WalChain(std::span<const OpenWal> wals, uint64_t offset)
      : wals_(wals), tail_(*wal().file, wal().listed.id, offset) {}

  // Nothing at the end, for now. A record's body is good until the next call.
  absl::StatusOr<std::optional<WalRecord>> Next();

  // These are of the end of the last record.
  const OpenWal& wal() const { return wals_.front(); }
  WalPlace place() const { return {wal().listed.number, tail_.offset()}; }

 private:
  static absl::StatusOr<std::optional<WalRecord>> NextIn(const OpenWal& wal, WalTail& tail);
  // The end, unless the log is known to have been synced further.
  absl::StatusOr<std::optional<WalRecord>> EndIfNotBefore(uint64_t synced_bytes) const;

  std::span<const OpenWal> wals_;
  WalTail tail_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_WAL_CHAIN_H_
