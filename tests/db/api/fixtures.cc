#include "tests/db/api/fixtures.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "db/api/open.h"
#include "util/base/status.h"

namespace siftdb::test {

// NOLINTBEGIN(concurrency-mt-unsafe)
TempDirectory QuickTempDirectory() {
  constexpr const char* kTmpfs = "/dev/shm";
  std::error_code missing;
  const bool roomy = std::filesystem::space(kTmpfs, missing).available > (uint64_t{1} << 30);
  if (missing || !roomy || std::getenv("TMPDIR") != nullptr) return {};
  setenv("TMPDIR", kTmpfs, 1);
  const absl::Cleanup restore = [] { unsetenv("TMPDIR"); };
  return {};
}
// NOLINTEND(concurrency-mt-unsafe)

absl::Status DbFixture::Store(const std::string& key, const std::string& value) {
  SIFTDB_RETURN_IF_ERROR(db_->Put(key, value));
  model_[key] = value;
  return absl::OkStatus();
}

absl::Status DbFixture::Fill(uint64_t first, uint64_t count, uint64_t stride) {
  for (uint64_t i = 0; i < count; ++i) {
    SIFTDB_RETURN_IF_ERROR(Store(NumberedKey(first + i * stride), random_.Bytes(100)));
  }
  return absl::OkStatus();
}

absl::Status SimulatedFixture::Reopen(const Options& options) {
  db_.reset();
  SIFTDB_ASSIGN_OR_RETURN(
      db_,
      internal::OpenDatabase("/db", options, {.file_system = &files_, .executor = NewExecutor()}));
  return absl::OkStatus();
}

absl::Status RealFilesFixture::Reopen(const Options& options) {
  db_.reset();
  SIFTDB_ASSIGN_OR_RETURN(db_, DB::Open(path_, options));
  return absl::OkStatus();
}

std::map<std::string, std::string> RealFilesFixture::FilesOnDisk() const {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    std::ostringstream text;
    text << entry.last_write_time().time_since_epoch().count() << ' '
         << std::ifstream(entry.path(), std::ios::binary).rdbuf();
    files[entry.path().filename()] = text.str();
  }
  return files;
}

}  // namespace siftdb::test
