#include "tests/db/durability/database.h"

#include <algorithm>
#include <iostream>
#include <utility>

#include "db/api/open.h"
#include "db/format/wal_format.h"
#include "tests/support/status_matchers.h"
#include "util/base/status.h"

namespace siftdb::test {
namespace {

absl::Status CheckFiltersAdmit(Family& family, std::string_view key, std::string_view value,
                               ReadOptions options) {
  SIFTDB_ASSIGN_OR_RETURN(const std::string found, family.Get(key, options));
  options.prefix = key;
  Iterator iterator = family.NewIterator(options);
  iterator.SeekToFirst();
  SIFTDB_RETURN_IF_ERROR(iterator.status());
  if (found == value && iterator.Valid() && iterator.value() == value) return absl::OkStatus();
  return absl::InternalError("reads disagree about " + std::string(key));
}

}  // namespace

std::string FullKey(const std::string& family, std::string_view key) {
  return (family.empty() ? "" : "/" + family + "/") + std::string(key);
}

std::vector<std::string> FamiliesIn(const Contents& contents) {
  std::vector<std::string> families;
  for (const auto& [key, value] : contents) {
    if (key.ends_with('/')) families.push_back(key.substr(1, key.size() - 2));
  }
  return families;
}

ManualClock& TestClock() {
  static ManualClock clock;
  return clock;
}

absl::StatusOr<std::unique_ptr<DB>> OpenOn(SimulatedFileSystem& files, const Options& options,
                                           std::shared_ptr<internal::Executor> executor,
                                           const std::filesystem::path& path) {
  return internal::OpenDatabase(path, options, EnvironmentOn(files, std::move(executor)));
}

internal::Environment EnvironmentOn(SimulatedFileSystem& files,
                                    std::shared_ptr<internal::Executor> executor) {
  return {.file_system = &files,
          .clock = &TestClock(),
          .executor = std::move(executor),
          .background_threads = 2};
}

absl::StatusOr<Contents> ReadAll(DB& db, const ReadOptions& options) {
  Contents contents;
  SIFTDB_RETURN_IF_ERROR(db.Scan(options, [&](std::string_view key, std::string_view value) {
    contents.emplace_hint(contents.end(), key, value);
    return true;
  }));
  for (const std::string& name : db.ListFamilies()) {
    if (name == kDefaultFamily) continue;
    SIFTDB_ASSIGN_OR_RETURN(Family family, db.OpenFamily(name));
    contents[FullKey(name, "")];
    Iterator iterator = family.NewIterator(options);
    for (const auto [key, value] : iterator) {
      SIFTDB_RETURN_IF_ERROR(CheckFiltersAdmit(family, key, value, options));
      contents.emplace(FullKey(name, key), value);
    }
    SIFTDB_RETURN_IF_ERROR(iterator.status());
  }
  return contents;
}

absl::StatusOr<Contents> OpenAndReadAll(SimulatedFileSystem& files, const Options& options,
                                        const std::filesystem::path& path) {
  SIFTDB_ASSIGN_OR_RETURN(const std::unique_ptr<DB> db,
                          OpenOn(files, options, std::make_shared<InlineExecutor>(), path));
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

std::string TableFileBytes(const TableEntries& entries, TableOptions options) {
  options.file_system = std::make_shared<MemoryFileSystem>();
  TableWriter writer = TableWriter::Create("/table", options).value();
  for (const auto& [key, value] : entries) {
    EXPECT_OK(value ? writer.Put(key, *value) : writer.Delete(key));
  }
  EXPECT_OK(writer.Finish());
  const auto root = internal::FileSystem::Of(options.file_system.get()).OpenDirectory("/");
  return ReadWholeFile(*root.value(), "table").value();
}

std::unique_ptr<internal::Table> OpenTable(SimulatedFileSystem& files,
                                           const std::filesystem::path& path) {
  const auto directory = files.OpenDirectory(path.parent_path()).value();
  auto file = directory->Open(path.filename(), internal::ReadMode::kCached).value();
  return internal::Table::Open(std::move(file), path, nullptr).value();
}

std::vector<std::filesystem::path> FilesEndingIn(const SimulatedFileSystem& files,
                                                 std::string_view extension) {
  std::vector<std::filesystem::path> paths;
  for (const auto& [path, contents] : files.Files()) {
    if (path.parent_path() == kDatabasePath && path.extension() == extension) paths.push_back(path);
  }
  return paths;
}

std::vector<std::filesystem::path> LogsWithRecords(const SimulatedFileSystem& files) {
  std::vector<std::filesystem::path> logs = FilesEndingIn(files, ".wal");
  std::erase_if(logs, [&](const auto& log) {
    return files.ReadFile(log).size() <= internal::kWalHeaderBytes;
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
