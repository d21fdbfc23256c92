// What the tree holds in place of a large value, whose bytes are a record in a value file:
//
//   | form u8, 0 | origin u64 | offset u32 | size u32 | stored size u32 | checksum u64 |
//
// The width is fixed so that a commit can be encoded before its values have their addresses.

#ifndef SIFTDB_UTIL_KV_VALUE_REF_H_
#define SIFTDB_UTIL_KV_VALUE_REF_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "util/base/coding.h"

namespace siftdb::internal {

// The number of the value file that a record was first written to.
enum class ValueOrigin : uint64_t {};

// Where a record was first written. It keeps that address when it is copied to another file, so
// collecting garbage among the values rewrites no table.
struct ValueAddress {
  ValueOrigin origin{};
  uint32_t offset = 0;

  auto operator<=>(const ValueAddress&) const = default;
};

struct ValueRef {
  static constexpr size_t kBytes = 29;

  ValueAddress address = {};
  uint32_t size_bytes = 0;    // of the value
  uint32_t stored_bytes = 0;  // of the record
  // Of the record and the key together, so that no other record can pass for it.
  uint64_t checksum = 0;

  static bool IsWellFormed(std::string_view bytes) {
    return bytes.size() == kBytes && bytes.front() == 0;
  }
  // `bytes` must be well formed.
  static ValueRef Decode(std::string_view bytes) {
    ByteReader reader(bytes.substr(1));
    return {{reader.Fixed<ValueOrigin>(), reader.Fixed<uint32_t>()},
            reader.Fixed<uint32_t>(),
            reader.Fixed<uint32_t>(),
            reader.Fixed<uint64_t>()};
  }
  void EncodeTo(char* to) const {
    to = StoreFixed(StoreFixed(StoreFixed(to, uint8_t{0}), address.origin), address.offset);
    StoreFixed(StoreFixed(StoreFixed(to, size_bytes), stored_bytes), checksum);
  }
  std::string Encode() const {
    std::string bytes(kBytes, '\0');
    EncodeTo(bytes.data());
    return bytes;
  }

  bool operator==(const ValueRef&) const = default;
};

// Some of a value's bytes. What lies past its end is left out.
struct ValuePart {
  uint64_t offset = 0;
  uint64_t size_bytes = std::numeric_limits<uint64_t>::max();

  ValuePart Within(uint64_t value_bytes) const {
    const uint64_t start = std::min(offset, value_bytes);
    return {start, std::min(size_bytes, value_bytes - start)};
  }
  std::string_view Of(std::string_view value) const {
    return value.substr(std::min<uint64_t>(offset, value.size()), size_bytes);
  }
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_KV_VALUE_REF_H_
