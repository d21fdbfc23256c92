// A file that holds back a little of the disk. Making a database smaller takes a new manifest and
// new logs, so on a full disk it could not be done without giving this up first. For one thread at
// a time.

#ifndef SIFTDB_DB_FILES_DISK_RESERVE_H_
#define SIFTDB_DB_FILES_DISK_RESERVE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "db/format/file_names.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

class DiskReserve {
 public:
  // With a `least_bytes` of 0 there is no reserve.
  DiskReserve(Directory& directory, DatabaseId database, uint64_t least_bytes)
      : directory_(directory),
        name_(FileName{FileKind::kReserve, {}, database}.ToString()),
        least_bytes_(least_bytes) {}

  // Makes sure of room for twice what one deletion has to write, beside the least.
  absl::Status Hold(uint64_t deletion_bytes);
  void Release();

 private:
  Directory& directory_;
  const std::string name_;
  const uint64_t least_bytes_;
  std::optional<uint64_t> held_bytes_;  // unknown until the first `Hold`
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FILES_DISK_RESERVE_H_
