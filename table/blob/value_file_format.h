// A finished value file:
//
//   | records | key list | extents | footer |
//
// A reader needs only the extents, which say where each address lies. The key list has each
// record's key and reference, for whoever must judge the records without the tree. A file that is
// still being written has records alone, at their addresses' offsets.

#ifndef SIFTDB_TABLE_BLOB_VALUE_FILE_FORMAT_H_
#define SIFTDB_TABLE_BLOB_VALUE_FILE_FORMAT_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "util/base/envelope.h"
#include "util/fs/file_system.h"
#include "util/kv/value_ref.h"

namespace siftdb::internal {

inline constexpr EnvelopeFormat kValueFileFormat = {"value file", "siftdb.v", 2};

// Random, and different for every value file.
enum class ValueFileId : uint64_t {};

// Records that lie as they did at their origin, from here up to the next extent.
struct ValueExtent {
  ValueAddress first;
  uint64_t position = 0;

  bool operator==(const ValueExtent&) const = default;
};

struct ListedValue {
  std::string key;
  ValueRef ref;
  uint64_t position = 0;
};

struct ValueFileLayout {
  static constexpr size_t kFooterBytes = 5 * sizeof(uint64_t) + kEnvelopeBytes;

  ValueFileId id{};
  uint64_t size_bytes = 0;
  uint64_t record_bytes = 0;
  uint64_t key_list_bytes = 0;
  uint64_t key_list_checksum = 0;
  std::vector<ValueExtent> extents = {};  // at least one, by address and so by position

  // `path` is only for messages.
  static absl::StatusOr<ValueFileLayout> Read(const ReadableFile& file,
                                              const std::filesystem::path& path);
  // The same, after reading all of the file and finding no damage.
  static absl::StatusOr<ValueFileLayout> Verify(const ReadableFile& file,
                                                const std::filesystem::path& path);
  // All that follows the key list.
  std::string EncodeTail() const;

  bool Holds(ValueOrigin origin) const;
  // Nothing if the file lacks that record.
  std::optional<uint64_t> PositionOf(const ValueRef& ref) const;

  // In the file's order.
  absl::StatusOr<std::vector<ListedValue>> ReadKeyList(const ReadableFile& file,
                                                       const std::filesystem::path& path) const;
};

// Fills `buffer`, or is `DataLoss`.
absl::Status ReadExactly(const ReadableFile& file, const std::filesystem::path& path,
                         uint64_t position, std::span<char> buffer);

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_BLOB_VALUE_FILE_FORMAT_H_
