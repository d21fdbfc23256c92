// What a RocksDB directory records of the settings that its keys and values depend on.

#ifndef SIFTDB_TOOLS_IMPORT_ROCKSDB_OPTIONS_H_
#define SIFTDB_TOOLS_IMPORT_ROCKSDB_OPTIONS_H_

#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>

#include "absl/status/statusor.h"

namespace siftdb::tools {

struct RocksDbOptions {
  struct Family {
    std::map<std::string, std::string> settings;
    // From the older files too, since `ldb` records its own operator in place of one that it lacks.
    std::set<std::string> merge_operators;

    // In RocksDB's syntax, what a reader must set. It has the merge operator only if that is
    // certainly one of RocksDB's own, so that any other's operands fail the read.
    std::string ForReading() const;
  };

  // `files` are the OPTIONS files, oldest first.
  static absl::StatusOr<RocksDbOptions> Read(std::span<const std::filesystem::path> files);

  std::string version;  // of the RocksDB that opened it last
  std::string wal_dir;
  std::map<std::string, Family> families;
};

// Fails if this OPTIONS file or text log shows that the database was ever opened as a `DBWithTTL`.
absl::Status RefuseTimeToLive(const std::filesystem::path& file);

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IMPORT_ROCKSDB_OPTIONS_H_
