// Opening and reading the one database that these tests keep in a simulated file system.

#ifndef SIFTDB_TESTS_DB_DURABILITY_DATABASE_H_
#define SIFTDB_TESTS_DB_DURABILITY_DATABASE_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/engine/environment.h"
#include "gtest/gtest.h"
#include "siftdb/db.h"
#include "table/read/table.h"
#include "tests/support/inline_executor.h"
#include "tests/support/manual_clock.h"
#include "tests/support/simulated_file_system.h"

namespace siftdb::test {

// All families in one map: a key is under `FullKey`, and each family but the default is there as
// its own empty key.
using Contents = std::map<std::string, std::string>;

std::string FullKey(const std::string& family, std::string_view key);
std::vector<std::string> FamiliesIn(const Contents& contents);

inline constexpr char kDatabasePath[] = "/db";
inline constexpr char kManifestPath[] = "/db/MANIFEST";

// The values of a `fill` stay in the tables, to make several of them.
inline const Options kWritable = {.write_buffer_size = kMinWriteBufferBytes,
                                  .large_value_size = SIZE_MAX};
inline const FamilyOptions kWritableFamily = {.write_buffer_size = kMinWriteBufferBytes,
                                              .large_value_size = SIZE_MAX};
inline const Options kReadOnly = {.read_only = true};

// The time of every database here, so that it carries over a crash.
ManualClock& TestClock();

absl::StatusOr<std::unique_ptr<DB>> OpenOn(
    SimulatedFileSystem& files, const Options& options = kWritable,
    std::shared_ptr<internal::Executor> executor = std::make_shared<InlineExecutor>(),
    const std::filesystem::path& path = kDatabasePath);

// What `OpenOn` uses, for a test to change.
internal::Environment EnvironmentOn(
    SimulatedFileSystem& files,
    std::shared_ptr<internal::Executor> executor = std::make_shared<InlineExecutor>());

// By a scan. Outside the default family each key is also looked up, and sought by its prefix, so
// that every filter has its say.
absl::StatusOr<Contents> ReadAll(DB& db, const ReadOptions& options = {});
absl::StatusOr<Contents> OpenAndReadAll(SimulatedFileSystem& files, const Options& options,
                                        const std::filesystem::path& path = kDatabasePath);
testing::AssertionResult Holds(const absl::StatusOr<Contents>& read, const Contents& expected);

// `nullopt` deletes the key.
using TableEntries = std::map<std::string, std::optional<std::string>>;

// What `TableWriter` makes of `entries`.
std::string TableFileBytes(const TableEntries& entries, TableOptions options = {});

std::unique_ptr<internal::Table> OpenTable(SimulatedFileSystem& files,
                                           const std::filesystem::path& path);

// Of the database's own directory, oldest first.
std::vector<std::filesystem::path> FilesEndingIn(const SimulatedFileSystem& files,
                                                 std::string_view extension);
std::vector<std::filesystem::path> LogsWithRecords(const SimulatedFileSystem& files);

// `bytes` with one bit flipped at `offset`. Successive offsets take each of the eight in turn.
std::string WithFlippedBit(std::string bytes, size_t offset);

// Opening, for writing and for reading, fails with `code` and a message that contains `text`, and
// changes no file.
testing::AssertionResult RefusesToOpen(SimulatedFileSystem& files, absl::StatusCode code,
                                       const std::string& text);

// Prints how much a test covered, and fails it if that is nothing.
void ReportCount(std::string_view what, uint64_t count);

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_DB_DURABILITY_DATABASE_H_
