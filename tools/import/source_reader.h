// Reads a source through its own engine, with checksums verified. For one thread.
//
// It is for a process that ends once the reading has: the engine is never closed, which saves
// waiting for its background work, and nothing that it allocates for the database is freed.

#ifndef SIFTDB_TOOLS_IMPORT_SOURCE_READER_H_
#define SIFTDB_TOOLS_IMPORT_SOURCE_READER_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "db/api/admin.h"
#include "tools/import/engine_library.h"
#include "tools/import/source.h"

namespace siftdb::tools {

class SourceReader {
 public:
  struct Family {
    std::string name;
    void* handle = nullptr;  // RocksDB's
  };

  // `mirror` is what `source.MirrorInto` has filled.
  SourceReader(const Source& source, std::filesystem::path mirror, EngineLibrary library)
      : source_(source), mirror_(std::move(mirror)), library_(std::move(library)) {}

  // Replays the logs, and gives the column families, the default one first.
  absl::StatusOr<std::vector<Family>> Open();

  // Every key, in order. After a failure, what `sink` has been given may be incomplete or stale.
  absl::Status Scan(const Family& family, admin::RecordSink sink);

  // About how much of the family's tables comes before `key`.
  uint64_t BytesBefore(const Family& family, std::string_view key);

 private:
  absl::StatusOr<std::vector<Family>> OpenLevelDb();
  absl::StatusOr<std::vector<Family>> OpenRocksDb();
  // OK for null, and otherwise the engine's message as the cause that it stands for.
  absl::Status Explain(const char* error) const;

  const Source& source_;
  const std::filesystem::path mirror_;
  EngineLibrary library_;
  void* db_ = nullptr;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_IMPORT_SOURCE_READER_H_
