#include "tests/api/fixtures.h"

#include <fstream>
#include <sstream>

#include "db/open.h"
#include "util/status.h"

namespace siftdb::test {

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

absl::Status InMemoryFixture::Reopen(const Options& options) {
  db_.reset();
  SIFTDB_ASSIGN_OR_RETURN(db_, internal::OpenDatabase("/db", options, {.file_system = &files_}));
  return absl::OkStatus();
}

absl::Status OnDiskFixture::Reopen(const Options& options) {
  db_.reset();
  SIFTDB_ASSIGN_OR_RETURN(db_, DB::Open(path_, options));
  return absl::OkStatus();
}

std::map<std::string, std::string> OnDiskFixture::FilesOnDisk() const {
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
