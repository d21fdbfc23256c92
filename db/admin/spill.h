// Sorted records that wait on disk. The file has no name, so nothing is left of it however the
// process ends. Its blocks are framed like a table's, and so are checked when they come back.

#ifndef SIFTDB_DB_ADMIN_SPILL_H_
#define SIFTDB_DB_ADMIN_SPILL_H_

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "table/format/block_frame.h"
#include "util/base/coding.h"
#include "util/fs/file_system.h"

namespace siftdb::internal {

// First `Add` every record, then `Rewind`, then `Next` through them.
class Spill {
 public:
  // A block ends with the record that takes it past this.
  static constexpr size_t kBlockBytes = size_t{128} << 10;

  static absl::StatusOr<std::unique_ptr<Spill>> Create(const std::filesystem::path& directory);

  absl::Status Add(std::string_view key, std::string_view value);
  absl::Status Rewind();

  // False at the end.
  absl::StatusOr<bool> Next();
  std::string_view key() const { return key_; }
  std::string_view value() const { return value_; }

 private:
  absl::Status WriteBlock();
  absl::Status ReadBlock();

  std::filesystem::path path_;  // for messages
  std::unique_ptr<WritableFile> writer_;
  std::unique_ptr<ReadableFile> reader_;
  std::vector<BlockHandle> blocks_;
  size_t next_block_ = 0;
  std::string bytes_;  // of the block being written or read
  ByteReader records_;
  std::string_view key_;
  std::string_view value_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_ADMIN_SPILL_H_
