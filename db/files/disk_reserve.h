// A file that holds back a little of the disk. Making a database smaller takes a new manifest and
// new logs, so on a full disk it could not be done without giving this up first. For one thread at
// a time.
//
// A part of it is for deletions, since a job that took the last room would leave no way to free
// any. For the same reason the last of that part is for a deletion that is certain to free some.
// The rest is lent to flush, and to copy what is alive in a small file. A small database does
// without most of that while the disk is far from full.

#ifndef SIFTDB_DB_FILES_DISK_RESERVE_H_
#define SIFTDB_DB_FILES_DISK_RESERVE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "db/format/file_names.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

// With less free, nothing is written only to save time, and writers wait for background work.
inline constexpr uint64_t kNearlyFullDiskBytes = uint64_t{256} << 20;

class DiskReserve {
 public:
  // `usual_bytes` are held beside three times what a deletion writes. With 0 there is no reserve.
  DiskReserve(Directory& directory, DatabaseId database, uint64_t usual_bytes)
      : directory_(directory),
        name_(FileName{FileKind::kReserve, {}, database}.ToString()),
        usual_bytes_(usual_bytes) {}

  // Makes sure of room for twice what one deletion has to write, in a database of `stored_bytes`.
  // Where the disk is nearly full, also for a deletion in each of its families.
  absl::Status Hold(uint64_t deletion_bytes, uint64_t stored_bytes, size_t families = 1);

  // The usual bytes are enough for this many more families.
  static constexpr size_t kFamiliesPerStep = 16;

  // Each of these holds less than the one before. The first holds the part for deletions, or where
  // they have used that, as the last does: the job may be the one that frees what they deleted.
  absl::Status Lend(uint64_t deletion_bytes);
  absl::Status HoldForDeletionAndFlush(uint64_t deletion_bytes);
  absl::Status HoldForDeletion(uint64_t deletion_bytes);
  absl::Status Release();

 private:
  uint64_t BlockBytes() const;
  absl::Status HoldPart(uint64_t part_bytes);
  absl::Status Replace(uint64_t wanted_bytes);
  uint64_t BytesForFamilies(size_t families, uint64_t room_bytes, uint64_t deletion_bytes);

  Directory& directory_;
  const std::string name_;
  const uint64_t usual_bytes_;
  uint64_t family_bytes_ = 0;
  uint64_t base_bytes_ = 0;  // what the last `Hold` to succeed had besides the deletions' bytes
  std::optional<uint64_t> held_bytes_;  // unknown until the first `Hold`
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FILES_DISK_RESERVE_H_
