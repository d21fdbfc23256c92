// All that the manifest says: which files make up the database, and its stored settings.
//
//   MANIFEST:  | database id | the edit log's number and id | one edit | envelope |
//
// Later edits are appended to the edit log, which has a WAL's format. A database that was closed
// has none.

#ifndef SIFTDB_DB_FORMAT_MANIFEST_STATE_H_
#define SIFTDB_DB_FORMAT_MANIFEST_STATE_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/format/file_names.h"
#include "db/format/manifest_edit.h"
#include "db/format/settings.h"
#include "siftdb/family.h"
#include "util/base/envelope.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

inline constexpr EnvelopeFormat kManifestFormat = {"manifest", "siftdb.m", 2};

struct FamilyState {
  FamilyId id = FamilyId::kDefault;
  std::string name{kDefaultFamily};
  FamilySettings settings = {};
  Sequence flushed_sequence{};  // the family's writes up to here are in its tables
  std::map<FileNumber, FileMetadata> tables = {};
  std::map<FileNumber, ValueFileMetadata> value_files = {};

  bool operator==(const FamilyState&) const = default;
};

struct ManifestState {
  DatabaseId database{};
  ManifestCounters counters = {};
  std::optional<ClockHistory> clock = {};
  std::optional<WalMetadata> edit_log = {};
  std::map<FileNumber, WalMetadata> wals = {};  // so the oldest first
  std::map<FamilyId, FamilyState> families = {{FamilyId::kDefault, {}}};
  HistoryMarks history = {};
  std::map<FileNumber, KeptWal> kept_wals = {};
  std::vector<DroppedFamily> dropped_families = {};
  // Whether it was decoded from one. Its logs then lack all events, and so tell no history.
  bool is_version1 = false;

  // `DataLoss` unless the edit fits this state. Both take time by the size of the edit alone.
  absl::Status Check(const ManifestEdit& edit) const;
  void Apply(const ManifestEdit& edit);

  // `DataLoss` for what no one edit shows, such as a name or a file that is listed twice. It looks
  // at everything, so it is for after the last edit.
  absl::Status CheckWhole() const;

  std::set<FileNumber> ListedFiles() const;

  std::set<FileNumber> UnsealedWals() const;
  // Whether its last writer has closed it, which seals every log.
  bool IsClosed() const;

  // It must have one.
  std::string EditLogName() const {
    return FileName{FileKind::kEditLog, edit_log->number, database}.ToString();
  }

  std::string Encode() const;
  // Of either version, and without the edits in its edit log.
  static absl::StatusOr<ManifestState> Decode(std::string_view bytes);

  bool operator==(const ManifestState&) const = default;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FORMAT_MANIFEST_STATE_H_
