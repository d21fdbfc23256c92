// Reads on from a place in a database's logs, from each into the next, while a writer may be at
// work. Recovery, followers and feeds all go by it. For one thread at a time.
//
// The chain ends at the first record that is not intact, or at the first log that is shorter than
// its successor remembers.

#ifndef SIFTDB_DB_RECOVERY_WAL_CHAIN_H_
#define SIFTDB_DB_RECOVERY_WAL_CHAIN_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "db/format/manifest_state.h"
#include "db/format/wal_format.h"
#include "db/wal/wal_tail.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

absl::Status SyncedRecordsMissing(const std::filesystem::path& path, uint64_t offset);

struct OpenWal {
  WalMetadata listed;
  std::filesystem::path path;
  std::unique_ptr<ReadableFile> file;

  // Unless it `holds_descriptor`, each read opens the file, and `directory` must outlive it.
  static absl::StatusOr<OpenWal> Of(Directory& directory, DatabaseId database,
                                    const WalMetadata& listed, bool holds_descriptor = true);

  WalTail From(uint64_t offset = kWalHeaderBytes) const { return {*file, listed.id, offset}; }
};

// A step of its own: once they are open, a writer can no longer take them away. Many families can
// keep more logs than there are descriptors, so that holds only for the oldest, which go first.
absl::StatusOr<std::vector<OpenWal>> OpenWals(Directory& directory, const ManifestState& state,
                                              FileNumber first = {});

struct WalPlace {
  FileNumber wal{};
  uint64_t offset = kWalHeaderBytes;
};

class WalChain {
 public:
  // `offset` is in the first of `wals`, which must outlive it.
  WalChain(std::span<const OpenWal> wals, uint64_t offset)
      : wals_(wals), tail_(wal().From(offset)) {}

  // Nothing at the end, for now. A record's body is good until the next call.
  absl::StatusOr<std::optional<WalRecord>> Next();

  // At the end: `DataLoss` if the logs were synced further. `Next` goes only by what is near.
  absl::Status CheckEnd();
  // Whether that is said of `offset` in the present log. It reads all that follows.
  absl::StatusOr<bool> IsSyncedPast(uint64_t offset) const;

  // Where the last record begins.
  uint64_t record_offset() const { return record_offset_; }
  // These are of the end of the last record.
  const OpenWal& wal() const { return wals_.front(); }
  WalPlace place() const { return {wal().listed.number, tail_.offset()}; }

 private:
  static absl::StatusOr<std::optional<WalRecord>> NextIn(const OpenWal& wal, WalTail& tail);
  // The end, unless the log is known to have been synced further.
  absl::StatusOr<std::optional<WalRecord>> EndIfNotBefore(uint64_t synced_bytes) const;

  std::span<const OpenWal> wals_;
  WalTail tail_;
  uint64_t record_offset_ = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_WAL_CHAIN_H_
