// The list of one backup's files, as it is stored:
//
//   | id | time | sequence | copied bytes | count | files | envelope |
//   file:  | name string | size | tail hash u64 | content hash u64 |
//
// The numbers without a type are varints.

#ifndef SIFTDB_DB_BACKUP_BACKUP_LIST_H_
#define SIFTDB_DB_BACKUP_BACKUP_LIST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "db/files/file_copy.h"
#include "siftdb/backup.h"
#include "util/base/clock.h"
#include "util/base/envelope.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

inline constexpr EnvelopeFormat kBackupListFormat = {"list of a backup", "siftdb.b", 2};

// A hash of a file's size and last bytes. A table or a value file has a random id there, and a
// manifest its checksum, so this tells files apart without reading them, whatever their names are.
enum class TailHash : uint64_t {};

absl::StatusOr<TailHash> TailHashOf(const FileSource& file);

// A file's name in the directory of backups.
struct ContentName {
  TailHash tail_hash{};
  ContentHash hash{};

  std::string ToString() const;
  // Accepts exactly what `ToString` gives.
  static std::optional<ContentName> Parse(std::string_view name);

  bool operator==(const ContentName&) const = default;
};

struct BackedUpFile {
  std::string name;  // in the database
  uint64_t size_bytes = 0;
  ContentName content;

  bool operator==(const BackedUpFile&) const = default;
};

struct BackupList {
  BackupId id{};
  WallTime time{};
  Sequence sequence{};
  uint64_t copied_bytes = 0;
  std::vector<BackedUpFile> files = {};

  BackupInfo Summary() const;

  std::string Encode() const;
  static absl::StatusOr<BackupList> Decode(std::string_view bytes);

  static std::string NameOf(BackupId id);
  static std::optional<BackupId> ParseName(std::string_view name);

  bool operator==(const BackupList&) const = default;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_BACKUP_BACKUP_LIST_H_
