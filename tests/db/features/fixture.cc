#include "tests/db/features/fixture.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "db/api/open.h"
#include "tests/support/inline_executor.h"
#include "util/base/status.h"

namespace siftdb::test {

std::string Listing(KeySpace& space, const ReadOptions& options) {
  Model found;
  absl::Status status = space.Scan(options, [&](std::string_view key, std::string_view value) {
    return found.emplace(key, value).second;
  });
  if (status.ok()) status = CheckContents(space, found, options);
  return status.ok() ? absl::StrJoin(found, " ", absl::PairFormatter("=")) : status.ToString();
}

absl::StatusOr<std::unique_ptr<DB>> FeatureTest::OpenAt(const std::filesystem::path& path,
                                                        const Options& options,
                                                        uint64_t reserve_bytes) {
  return internal::OpenDatabase(path, options,
                                {.file_system = &files_,
                                 .clock = &clock_,
                                 .executor = std::make_shared<InlineExecutor>(),
                                 .disk_reserve_bytes = reserve_bytes});
}

absl::Status FeatureTest::Reopen(const Options& options, uint64_t reserve_bytes) {
  db_.reset();
  SIFTDB_ASSIGN_OR_RETURN(db_, OpenAt("/db", options, reserve_bytes));
  return absl::OkStatus();
}

absl::Status FeatureTest::Recreate(const Options& options) {
  db_.reset();
  files_ = SimulatedFileSystem();
  model_.clear();
  return Reopen(options);
}

absl::Status FeatureTest::ReopenFrom(SimulatedFileSystem survivors) {
  db_.reset();
  files_ = std::move(survivors);
  return Reopen();
}

absl::Status FeatureTest::Settle() {
  SIFTDB_RETURN_IF_ERROR(db_->Flush());
  return db_->WaitForCompactions();
}

uint64_t FeatureTest::BytesOnDisk(std::string_view extension) const {
  uint64_t bytes = 0;
  for (const auto& [path, contents] : files_.Files()) {
    if (path.extension() == extension) bytes += contents.size();
  }
  return bytes;
}

uint64_t FeatureTest::CountFiles(std::string_view extension) const {
  return std::ranges::count_if(
      files_.Files(), [&](const auto& file) { return file.first.extension() == extension; });
}

}  // namespace siftdb::test
