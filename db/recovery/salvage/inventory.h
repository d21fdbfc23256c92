// All of a database's files at one moment, with or without a manifest. They are open, so a writer
// can no longer take them away. Changes nothing.

#ifndef SIFTDB_DB_RECOVERY_SALVAGE_INVENTORY_H_
#define SIFTDB_DB_RECOVERY_SALVAGE_INVENTORY_H_

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "db/format/batch_format.h"
#include "db/format/manifest_state.h"
#include "db/recovery/salvage/log_scan.h"
#include "db/recovery/salvage/stored_file.h"
#include "util/kv/entry.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

struct Inventory {
  // If only its edit log is damaged, it has the edits before the damage.
  std::optional<ManifestState> manifest;
  std::optional<Damage> manifest_damage;
  // If so, the files are those that it lists, each family's tables newest run first and then by
  // key. Otherwise it is damaged or is older than the files, and they are those that are there too.
  bool follows_manifest = false;
  std::vector<StoredTable> tables;
  std::vector<StoredValueFile> value_files;  // with those that only the logs refer to
  std::vector<StoredLog> logs;               // oldest first
  std::vector<LogScan> scans;                // of those

  // `FailedPrecondition` if there is no trace of a database.
  static absl::StatusOr<Inventory> Take(const std::filesystem::path& path);

  // Calls `visit` with each logged change that refers to a value, unless the manifest shows that it
  // has been flushed or its family dropped. `is_sealed` is about its log.
  void ForEachLoggedRef(
      absl::FunctionRef<void(const Change&, const ValueRef&, bool is_sealed)> visit) const;

  // Made up, if the manifest cannot say.
  std::string NameOf(FamilyId family) const;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_SALVAGE_INVENTORY_H_
