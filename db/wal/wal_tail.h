// Reads a log from some offset on, while a writer may be appending to it. It reads little more than
// the records that it returns. For one thread at a time.

#ifndef SIFTDB_DB_WAL_WAL_TAIL_H_
#define SIFTDB_DB_WAL_WAL_TAIL_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/format/wal_format.h"
#include "util/base/coding.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

class WalTail {
 public:
  // `file` must outlive it. A record starts at `offset`, or will.
  WalTail(const ReadableFile& file, WalId id, uint64_t offset)
      : file_(&file), id_(id), offset_(offset) {}

  // Nothing where the intact records end for now. `DataLoss`, without the file's name, if a later
  // one says that they went further. A record's body is good until the next call.
  absl::StatusOr<std::optional<WalRecord>> Next();

  // `DataLoss`, without the file's name, unless it is the log with that id.
  absl::Status CheckHeader() const;
  // Whether a later record says that the log was synced past the offset. `Next` does not ask that
  // of a stretch of zeros, since it takes reading all the rest of the file.
  absl::StatusOr<bool> IsClaimedToGoOn() const;

  uint64_t offset() const { return offset_; }

 private:
  std::optional<WalRecord> TakeBuffered();
  // Reads afresh from the offset, enough for the record there.
  absl::Status Refill();
  absl::Status Read(uint64_t offset, uint64_t size_bytes, std::string& bytes) const;
  // Checksums are seeded with the id plus the offset, so this reads a log's rest as if it were all.
  WalId IdFrom(uint64_t offset) const { return WalId{Raw(id_) + offset}; }

  const ReadableFile* file_;
  WalId id_;
  uint64_t offset_;
  size_t read_ahead_bytes_ = 1024;
  std::string buffer_;
  size_t taken_bytes_ = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WAL_WAL_TAIL_H_
