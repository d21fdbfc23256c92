// A table or a log that may be missing or damaged, with what the manifest says of it.

#ifndef SIFTDB_TOOLS_SALVAGE_STORED_FILE_H_
#define SIFTDB_TOOLS_SALVAGE_STORED_FILE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "db/format/manifest_state.h"
#include "table/read/table.h"
#include "tools/salvage/damage.h"
#include "util/fs/file_system.h"

namespace siftdb::tools {

struct ReadableContents {
  std::string bytes;                    // with zeros where the disk failed
  std::vector<Damage> unreadable = {};  // one for each such stretch
};

struct StoredFile {
  std::string path;
  internal::FileNumber number;
  absl::StatusOr<std::shared_ptr<const internal::ReadableFile>> file;

  // One that the user has named, outside any database.
  static StoredFile At(const std::string& path);

  absl::StatusOr<ReadableContents> ReadWhatCanBe() const;
  uint64_t size_bytes() const { return file.ok() ? (*file)->Size().value_or(0) : 0; }
};

struct StoredTable : StoredFile {
  // Both, if the manifest lists it.
  std::optional<internal::FileMetadata> listed = {};
  std::optional<internal::FamilyId> family = {};

  // `DataLoss` if it is another table than the listed one.
  absl::StatusOr<std::unique_ptr<internal::Table>> Open() const;
};

struct StoredLog : StoredFile {
  std::optional<internal::WalMetadata> listed = {};
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_SALVAGE_STORED_FILE_H_
