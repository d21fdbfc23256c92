// A LevelDB or RocksDB directory that is to be imported. Nothing here writes to it.

#ifndef SIFTDB_TOOLS_IMPORT_SOURCE_H_
#define SIFTDB_TOOLS_IMPORT_SOURCE_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/import/engine_library.h"
#include "tools/import/rocksdb_options.h"
#include "tools/io/files/whole_file.h"

namespace siftdb::tools {

class Source {
 public:
  // Refuses a directory that has a writer, or whose files show damage or a feature that cannot be
  // carried. No writer can open it while the result lives. `is_checkpoint` is the user's word.
  static absl::StatusOr<Source> Examine(const std::filesystem::path& path, bool is_checkpoint);
  // The slow part of that, which `Examine` leaves out.
  absl::Status CheckLogs() const;

  // Fills an empty directory with a stand-in that the engine may open, and so rewrite: links to
  // the tables, which it only reads or unlinks, and copies of the manifest and the logs.
  absl::Status MirrorInto(const std::filesystem::path& mirror) const;

  const std::filesystem::path& path() const { return path_; }
  SourceEngine engine() const { return engine_; }
  const RocksDbOptions& options() const { return options_; }  // empty for LevelDB

 private:
  using FilesByNumber = std::multimap<uint64_t, std::filesystem::path>;

  absl::Status Lock();
  absl::Status List();
  absl::Status CheckManifest();
  absl::Status CheckOptions();
  absl::Status CheckHasLogs(bool is_checkpoint) const;

  std::filesystem::path path_;
  OpenFile lock_;  // null if it has no LOCK file, like a checkpoint
  SourceEngine engine_ = SourceEngine::kLevelDb;
  std::filesystem::path manifest_;
  FilesByNumber tables_;  // and blob files
  FilesByNumber logs_;
  FilesByNumber options_files_;
  std::vector<std::filesystem::path> text_logs_;
  uint64_t next_file_number_ = 0;
  RocksDbOptions options_;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IMPORT_SOURCE_H_
