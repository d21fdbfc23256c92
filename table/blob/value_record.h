// One large value as a value file (in RocksDB, a blob file) holds it:
//
//   | chunks | for each chunk: stored size u32, codec u8, checksum u64 |
//
// Each 64 KiB of the value is a chunk that is compressed and checked by itself, so a part can be
// read alone. Their list comes last, so a record can be written out while it is being made. Nothing
// in a record depends on where it lies, so it is moved by copying its bytes.

#ifndef SIFTDB_TABLE_BLOB_VALUE_RECORD_H_
#define SIFTDB_TABLE_BLOB_VALUE_RECORD_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "util/base/compression.h"
#include "util/fs/file_system.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

inline constexpr size_t kValueChunkBytes = size_t{64} << 10;
inline constexpr size_t kChunkEntryBytes = 13;

// Appends the record to `out`, and returns a reference that has no address yet. `drain` is called
// after each chunk, and may write `out` out and clear it.
absl::StatusOr<ValueRef> AppendValueRecord(std::string_view key, std::string_view value,
                                           Codec codec, std::string& out,
                                           absl::FunctionRef<absl::Status()> drain);

// A record that is said to lie at `position` of a file. `path` is only for messages.
struct ValueRecord {
  const ReadableFile& file;
  const std::filesystem::path& path;
  uint64_t position;
  std::string_view key;
  ValueRef ref;

  // `DataLoss` unless the bytes there are that very key's value. Any error may leave `out` changed.
  absl::Status Read(ValuePart part, std::string& out) const;
};

bool IsCompressed(const ValueRef& ref);

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_BLOB_VALUE_RECORD_H_
