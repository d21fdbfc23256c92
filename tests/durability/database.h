// Opening and reading the one database that these tests keep in a simulated file system.

#ifndef SIFTDB_TESTS_DURABILITY_DATABASE_H_
#define SIFTDB_TESTS_DURABILITY_DATABASE_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "siftdb/db.h"
#include "tests/support/inline_executor.h"
#include "tests/support/simulated_file_system.h"

namespace siftdb::test {

using Contents = std::map<std::string, std::string>;

inline constexpr char kDatabasePath[] = "/db";
inline constexpr char kManifestPath[] = "/db/MANIFEST";

inline const Options kWritable = {.write_buffer_size = kMinWriteBufferBytes};
inline const Options kReadOnly = {.read_only = true};

absl::StatusOr<std::unique_ptr<DB>> OpenOn(
    SimulatedFileSystem& files, const Options& options = kWritable,
    std::shared_ptr<internal::Executor> executor = std::make_shared<InlineExecutor>());

absl::StatusOr<Contents> ReadAll(DB& db);
absl::StatusOr<Contents> OpenAndReadAll(SimulatedFileSystem& files, const Options& options);
testing::AssertionResult Holds(const absl::StatusOr<Contents>& read, const Contents& expected);

// Oldest first.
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

#endif  // SIFTDB_TESTS_DURABILITY_DATABASE_H_
