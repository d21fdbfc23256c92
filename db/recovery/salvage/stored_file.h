// A database's file that may be missing or damaged, with what the manifest says of it.

#ifndef SIFTDB_DB_RECOVERY_SALVAGE_STORED_FILE_H_
#define SIFTDB_DB_RECOVERY_SALVAGE_STORED_FILE_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "db/format/manifest_state.h"
#include "db/recovery/salvage/damage.h"
#include "table/read/table.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

struct ReadableContents {
  std::string bytes;                    // with zeros where the disk failed
  std::vector<Damage> unreadable = {};  // one for each such stretch
};

struct StoredFile {
  std::string path;
  FileNumber number;
  absl::StatusOr<std::shared_ptr<const ReadableFile>> file;

  // One that the user has named, outside any database.
  static StoredFile At(const std::string& path);

  // From now on each read opens the file again, and is `Aborted` if that has gone.
  void GiveUpDescriptor();

  absl::StatusOr<ReadableContents> ReadWhatCanBe() const;
};

struct StoredTable : StoredFile {
  // Both, if the manifest lists it.
  std::optional<FileMetadata> listed = {};
  std::optional<FamilyId> family = {};

  // `DataLoss` if it is another table than the listed one.
  absl::StatusOr<std::unique_ptr<Table>> Open() const;
};

struct StoredValueFile : StoredFile {
  // Both, if the manifest lists it.
  std::optional<ValueFileMetadata> listed = {};
  std::optional<FamilyId> family = {};
};

struct StoredLog : StoredFile {
  std::optional<WalMetadata> listed = {};
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_SALVAGE_STORED_FILE_H_
