// All of a database's files at one moment, with or without a manifest. They are open, so a writer
// can no longer take them away. Changes nothing.

#ifndef SIFTDB_TOOLS_SALVAGE_INVENTORY_H_
#define SIFTDB_TOOLS_SALVAGE_INVENTORY_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "db/format/manifest_state.h"
#include "tools/salvage/stored_file.h"

namespace siftdb::tools {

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
