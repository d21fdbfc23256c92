// All of a database's files at one moment, with or without a manifest. They are open, so a writer
// can no longer take them away. Changes nothing.

#ifndef SIFTDB_TOOLS_SALVAGE_INVENTORY_H_
#define SIFTDB_TOOLS_SALVAGE_INVENTORY_H_

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "db/manifest/manifest_state.h"
#include "table/table.h"
#include "util/file_system.h"

namespace siftdb::tools {

struct StoredFile {
  std::string path;
  internal::FileNumber number;
  absl::StatusOr<std::shared_ptr<const internal::ReadableFile>> file;

  // With zeros for the sectors that the disk cannot read, which checksums then find.
  absl::StatusOr<std::string> ReadWhatCanBe() const;
  uint64_t size_bytes() const { return file.ok() ? (*file)->Size().value_or(0) : 0; }
};

struct StoredTable : StoredFile {
  // Both, if the manifest lists it.
  std::optional<internal::ListedTable> listed = {};
  std::optional<internal::FamilyId> family = {};

  // `DataLoss` if it is another table than the listed one.
  absl::StatusOr<std::unique_ptr<internal::Table>> Open() const;
};

struct StoredLog : StoredFile {
  std::optional<internal::ListedLog> listed = {};
};

struct Inventory {
  std::string manifest_path;
  absl::StatusOr<internal::ManifestState> manifest;
  // If so, the files are those that it lists, in its order. Otherwise it is damaged or is older
  // than the files, and they are those that are there too.
  bool follows_manifest = false;
  std::vector<StoredTable> tables;
  std::vector<StoredLog> logs;  // oldest first

  // `FailedPrecondition` if there is no trace of a database.
  static absl::StatusOr<Inventory> Take(const std::filesystem::path& path);

  uint64_t TotalBytes() const;
  // Made up, if the manifest cannot say.
  std::string NameOf(internal::FamilyId family) const;
};

}  // namespace siftdb::tools

#endif  // SIFTDB_TOOLS_SALVAGE_INVENTORY_H_
