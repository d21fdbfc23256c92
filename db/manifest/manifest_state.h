// All that the manifest says: which files make up the database, and its stored settings.
// docs/formats.md has the bytes.

#ifndef SIFTDB_DB_MANIFEST_MANIFEST_STATE_H_
#define SIFTDB_DB_MANIFEST_MANIFEST_STATE_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "db/file_names.h"
#include "db/log/log_format.h"
#include "db/settings.h"
#include "siftdb/family.h"
#include "table/format/block_frame.h"
#include "util/base/envelope.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

inline constexpr EnvelopeFormat kManifestFormat = {"manifest", "siftdb.m", 1};

// In place of a level, for the table that holds a family's range deletions.
inline constexpr uint8_t kRangeDeletionLevel = 0xff;

struct ListedLog {
  FileNumber number{};
  LogId id{};
  // Set once the log is complete and synced, after which all of it must be readable.
  std::optional<uint64_t> sealed_bytes;

  bool operator==(const ListedLog&) const = default;
};

// The size and the id tell the right file from another under its name.
struct ListedTable {
  uint8_t level = 0;
  FileNumber number{};
  uint64_t size_bytes = 0;
  TableId id{};
  // Of the entries of an ingested table; otherwise 0. One that was linked cannot say it itself.
  Sequence ingested_as{};

  bool operator==(const ListedTable&) const = default;
};

struct FamilyState {
  FamilyId id = FamilyId::kDefault;
  std::string name{kDefaultFamily};
  FamilySettings settings = {};
  Sequence flushed_sequence{};           // the family's writes up to here are in its tables
  std::vector<ListedTable> tables = {};  // by level; level 0 newest first, the others in key order

  bool operator==(const FamilyState&) const = default;
};

struct ManifestState {
  DatabaseId database{};
  FileNumber next_file_number{1};
  FamilyId next_family_id{1};
  // Of the last ingest, which no log has. A reader that sees it change has a hole in its history.
  Sequence ingested_sequence{};
  std::vector<ListedLog> logs;                          // oldest first
  std::vector<FamilyState> families = {FamilyState{}};  // by id, so the default one first

  // It must be there.
  FamilyState& family(FamilyId id);
  std::set<FileNumber> ListedFiles() const;

  std::string Encode() const;
  static absl::StatusOr<ManifestState> Decode(std::string_view bytes);

  bool operator==(const ManifestState&) const = default;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_MANIFEST_MANIFEST_STATE_H_
