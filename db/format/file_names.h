// The names in a database's directory.
//
// A table or log carries its database's id in its name, as in `000012-9f3a61c2.sst`. That proves
// even a half-written file to be ours, and nothing without it is ever removed.

#ifndef SIFTDB_DB_FORMAT_FILE_NAMES_H_
#define SIFTDB_DB_FORMAT_FILE_NAMES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace siftdb::internal {

inline constexpr char kManifestName[] = "MANIFEST";
inline constexpr char kNewManifestName[] = "MANIFEST.siftdb-tmp";
inline constexpr char kLockName[] = "LOCK";

// Random, and chosen when the database is created.
enum class DatabaseId : uint32_t {};

// Never used twice, whatever the kind of file.
enum class FileNumber : uint64_t {};

enum class FileKind {
  kTable,
  kWal,
  kEditLog,  // what has changed since the manifest was written
  kReserve,  // disk space held back for when the disk is full; its number is 0
  kValues,
};

struct FileName {
  FileKind kind;
  FileNumber number;
  DatabaseId database;

  std::string ToString() const;
  // Accepts exactly what `ToString` gives.
  static std::optional<FileName> Parse(std::string_view name);
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_FORMAT_FILE_NAMES_H_
