// Writing and reading one table, with its filter, away from any database. `Ingest` adds such tables
// to one.

#ifndef SIFTDB_TABLE_FILE_H_
#define SIFTDB_TABLE_FILE_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "siftdb/export.h"
#include "siftdb/options.h"

namespace siftdb {

namespace internal {
class TableDraft;
struct OpenTable;
}  // namespace internal

struct TableOptions {
  FilterOptions filter = {};  // of the kind that the last level would get
  Compression compression = Compression::kSnappy;
  std::shared_ptr<MemoryFileSystem> file_system = {};
};

// For one thread at a time; it compresses on a second. The file appears whole, on `Finish`, or not
// at all. A forked child may only destroy its copy.
class SIFTDB_EXPORT TableWriter {
 public:
  // `AlreadyExists` if something has that name.
  static absl::StatusOr<TableWriter> Create(const std::filesystem::path& path,
                                            const TableOptions& options = {});

  // A writer that was moved from is like a finished one.
  TableWriter(TableWriter&&) noexcept;
  TableWriter& operator=(TableWriter&&) noexcept;
  ~TableWriter();

  // Keys must rise. One that does not, or a size over a limit, is `InvalidArgument` and is left
  // out. Any other error is final.
  absl::Status Put(std::string_view key, std::string_view value);
  // Deletes the key in the database that ingests the table.
  absl::Status Delete(std::string_view key);

  // About how large the file is so far. The last megabyte counts as it is before compression.
  uint64_t size_bytes() const;

  // Needs at least one key. The file is durable on return, and later calls are
  // `FailedPrecondition`.
  absl::Status Finish();

 private:
  explicit TableWriter(std::unique_ptr<internal::TableDraft> draft);

  std::unique_ptr<internal::TableDraft> draft_;
};

// Reads a table made by `TableWriter`. Copies share the open file, and any number of threads may
// use one. It keeps the filter and the index in memory, and caches no data.
class SIFTDB_EXPORT TableReader {
 public:
  // `FailedPrecondition` if there is no such file, or it is part of a database.
  static absl::StatusOr<TableReader> Open(
      const std::filesystem::path& path, const std::shared_ptr<MemoryFileSystem>& file_system = {});

  TableReader(const TableReader&) = default;
  TableReader& operator=(const TableReader&) = default;

  // `NotFound` for a key that is absent or deleted.
  absl::StatusOr<std::string> Get(std::string_view key) const;

  // From the key range and the filter alone. False means certainly absent.
  bool MayContain(std::string_view key) const;

  // Visits the keys that have values, within the options' bounds, until `visit` returns false.
  absl::Status Scan(
      const ReadOptions& options,
      absl::FunctionRef<bool(std::string_view key, std::string_view value)> visit) const;

  // Deleted keys included.
  uint64_t key_count() const;

 private:
  explicit TableReader(std::shared_ptr<const internal::OpenTable> file);

  std::shared_ptr<const internal::OpenTable> file_;
};

}  // namespace siftdb

#endif  // SIFTDB_TABLE_FILE_H_
