// One change to the manifest, as it is stored. A whole manifest is the edit that makes it from
// nothing, so there is one codec. docs/formats.md has the bytes.

#ifndef SIFTDB_DB_FORMAT_MANIFEST_EDIT_H_
#define SIFTDB_DB_FORMAT_MANIFEST_EDIT_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/format/file_names.h"
#include "db/format/history.h"
#include "db/format/settings.h"
#include "db/format/wal_format.h"
#include "table/blob/value_file_format.h"
#include "table/format/block_frame.h"
#include "util/base/clock.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

// In place of a level, for the table that holds a family's range tombstones.
inline constexpr uint8_t kRangeTombstoneLevel = 0xff;

// Orders the sorted runs of level 0: the higher, the newer.
enum class Epoch : uint64_t {};

struct WalMetadata {
  FileNumber number{};
  WalId id{};
  // Set once the log is complete and synced, after which all of it must be readable.
  std::optional<uint64_t> final_size_bytes;

  bool operator==(const WalMetadata&) const = default;
};

struct FileMetadata {
  uint8_t level = 0;
  FileNumber number{};
  // These two tell the right file from another under its name.
  uint64_t size_bytes = 0;
  TableId id{};
  // What all entries of an ingested table count as having. A linked file cannot say that itself.
  Sequence global_sequence{};
  WallTime global_deadline = kNever;
  Epoch epoch{};
  // The keys that count, both inclusive. The file has earlier ones too if a compaction has taken
  // its front. A version 1 manifest has no bounds.
  std::optional<std::pair<std::string, std::string>> bounds = {};

  bool operator==(const FileMetadata&) const = default;
};

struct ValueFileMetadata {
  FileNumber number{};
  uint64_t size_bytes = 0;
  ValueFileId id{};

  bool operator==(const ValueFileMetadata&) const = default;
};

// Numbers that only rise. Every edit has them all.
struct ManifestCounters {
  FileNumber next_file_number{1};
  FamilyId next_family_id{1};
  Sequence last_sequence{};
  // Of the last commit that changed the catalog. A reader that sees it change while it replays the
  // logs has a hole in its history.
  Sequence last_event_sequence{};
  // The same, leaving out the deletions on a full disk, which skip the log. An event in the log
  // after this one never happened.
  Sequence last_logged_event{};

  bool operator==(const ManifestCounters&) const = default;
};

// What `ExpiryClock` knows. An offset is the calendar time less the steady time.
struct ClockHistory {
  std::chrono::milliseconds trusted_offset{};
  std::chrono::milliseconds pending_offset{};
  WallTime pending_since = kNever;  // when the clock was first seen at that offset

  bool operator==(const ClockHistory&) const = default;
};

struct FamilyEdit {
  FamilyId id = FamilyId::kDefault;
  std::optional<std::string> created_as = {};
  std::optional<FamilySettings> settings = {};
  std::optional<Sequence> flushed_sequence = {};
  // A table that moves, or loses its front, is in both.
  std::vector<FileNumber> removed_tables = {};
  std::vector<FileMetadata> added_tables = {};
  bool dropped = false;
  std::vector<ValueFileMetadata> added_value_files = {};
  std::vector<FileNumber> removed_value_files = {};

  bool operator==(const FamilyEdit&) const = default;
};

struct ManifestEdit {
  ManifestCounters counters = {};
  std::optional<ClockHistory> clock = {};
  std::vector<WalMetadata> wals = {};  // new ones, and those that have gained their final size
  std::vector<FileNumber> removed_wals = {};
  std::vector<FamilyEdit> families = {};  // by id
  // The next two go when the history's start reaches their ends.
  std::optional<HistoryMarks> history = {};
  std::vector<KeptWal> kept_wals = {};
  std::vector<DroppedFamily> dropped_families = {};

  void AppendTo(std::string& out) const;
  // `Unimplemented` for a field that a later version says must be understood.
  static absl::StatusOr<ManifestEdit> Decode(std::string_view bytes);

  bool operator==(const ManifestEdit&) const = default;
};

absl::Status MalformedManifest();

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FORMAT_MANIFEST_EDIT_H_
