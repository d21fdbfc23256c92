// The trailer that closes a table's footer, a log's header and the manifest:
//
//   | payload | version u32 | magic u64 | checksum u64 |
//
// The checksum covers all that precedes it and is checked before the version, so a flipped bit is
// never taken for a newer format. No version will change this layout.

#ifndef SIFTDB_UTIL_BASE_ENVELOPE_H_
#define SIFTDB_UTIL_BASE_ENVELOPE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace siftdb::internal {

struct EnvelopeFormat {
  std::string_view name;   // for messages
  std::string_view magic;  // eight bytes
  uint32_t version;
};

inline constexpr size_t kEnvelopeBytes = 20;

std::string CloseEnvelope(std::string payload, const EnvelopeFormat& format);

// The payload. `DataLoss` for damage, `Unimplemented` for a version after `format.version`.
absl::StatusOr<std::string_view> OpenEnvelope(std::string_view sealed,
                                              const EnvelopeFormat& format);

bool HasMagic(std::string_view sealed, const EnvelopeFormat& format);

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_BASE_ENVELOPE_H_
