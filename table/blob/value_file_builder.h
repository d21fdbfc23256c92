// Makes one value file. For one thread at a time. After an error, only what was written before can
// be read, and the file cannot be finished.

#ifndef SIFTDB_TABLE_BLOB_VALUE_FILE_BUILDER_H_
#define SIFTDB_TABLE_BLOB_VALUE_FILE_BUILDER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "table/blob/value_file_format.h"
#include "util/base/compression.h"
#include "util/fs/file_system.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

// A file takes no new address from here on, which keeps offsets within 32 bits.
inline constexpr uint64_t kMaxValueFileBytes = uint64_t{1} << 30;

class ValueFileBuilder {
 public:
  ValueFileBuilder(std::unique_ptr<WritableFile> file, ValueOrigin origin, ValueFileId id)
      : file_(std::move(file)), origin_(origin), layout_{.id = id} {}

  uint64_t record_bytes() const { return layout_.record_bytes; }

  // These two give a record an address in this file. It can be read once they return. The first
  // needs a little memory however large the value is.
  absl::StatusOr<ValueRef> Add(std::string_view key, std::string_view value, Codec codec);
  absl::StatusOr<ValueRef> AddRecord(std::string_view key, ValueRef ref, std::string_view record);

  // In place of those: a record from another file, which keeps its address. Addresses must rise.
  // Its bytes follow in any number of pieces.
  void Keep(std::string_view key, const ValueRef& ref);
  absl::Status AddBytes(std::string_view piece);

  WritableFile& file() { return *file_; }  // to sync it
  // Needs at least one record. Only a sync may follow.
  absl::StatusOr<ValueFileLayout> Finish();

 private:
  ValueRef Place(std::string_view key, ValueRef ref);
  absl::Status WriteIfFull();
  absl::Status Write();

  const std::unique_ptr<WritableFile> file_;
  const ValueOrigin origin_;
  ValueFileLayout layout_;
  std::string key_list_;
  std::string unwritten_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_BLOB_VALUE_FILE_BUILDER_H_
