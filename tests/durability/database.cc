#include "tests/durability/database.h"

#include <algorithm>
#include <iostream>
#include <utility>

#include "db/log/log_format.h"
#include "db/open.h"
#include "tests/support/status_matchers.h"
#include "util/status.h"

namespace siftdb::test {

absl::StatusOr<std::unique_ptr<DB>> OpenOn(SimulatedFileSystem& files, const Options& options,
                                           std::shared_ptr<internal::Executor> executor) {
  return internal::OpenDatabase(kDatabasePath, options,
                                {.file_system = &files, .executor = std::move(executor)});
}

absl::StatusOr<Contents> ReadAll(DB& db) {
  Contents contents;
  SIFTDB_RETURN_IF_ERROR(db.Scan({}, [&](std::string_view key, std::string_view value) {
    contents.emplace_hint(contents.end(), key, value);
    return true;
  }));
  return contents;
}

absl::StatusOr<Contents> OpenAndReadAll(SimulatedFileSystem& files, const Options& options) {
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db, OpenOn(files, options));
  return ReadAll(*db);
}

testing::AssertionResult Holds(const absl::StatusOr<Contents>& read, const Contents& expected) {
  if (!read.ok()) return testing::AssertionFailure() << read.status();
  if (*read == expected) return testing::AssertionSuccess();
  const auto [got, wanted] = std::ranges::mismatch(*read, expected);
  return testing::AssertionFailure()
         << "the first difference is at " << (got == read->end() ? "the end" : got->first)
         << ", where " << (wanted == expected.end() ? "the end" : wanted->first) << " belongs";
}

std::vector<std::filesystem::path> FilesEndingIn(const SimulatedFileSystem& files,
                                                 std::string_view extension) {
  std::vector<std::filesystem::path> paths;
  for (const auto& [path, contents] : files.Files()) {
    if (path.extension() == extension) paths.push_back(path);
  }
  return paths;
}

std::vector<std::filesystem::path> LogsWithRecords(const SimulatedFileSystem& files) {
  std::vector<std::filesystem::path> logs = FilesEndingIn(files, ".wal");
  std::erase_if(logs, [&](const auto& log) {
    return files.ReadFile(log).size() <= internal::kLogHeaderBytes;
  });
  return logs;
}

std::string WithFlippedBit(std::string bytes, size_t offset) {
  bytes.at(offset) = static_cast<char>(bytes.at(offset) ^ (1 << offset % 8));
  return bytes;
}

testing::AssertionResult RefusesToOpen(SimulatedFileSystem& files, absl::StatusCode code,
                                       const std::string& text) {
  const auto before = files.Files();
  for (const Options& options : {kWritable, kReadOnly}) {
    testing::AssertionResult refused = HasCode(OpenOn(files, options), code, text);
    if (!refused) return refused << (options.read_only ? " (read-only)" : "");
  }
  if (files.Files() != before) return testing::AssertionFailure() << "files have changed";
  return testing::AssertionSuccess();
}

void ReportCount(std::string_view what, uint64_t count) {
  std::cout << "[  COUNT   ] " << count << " " << what << "\n";
  EXPECT_GT(count, 0) << what;
}

}  // namespace siftdb::test
