// The codecs for table blocks. Safe to call from any thread.

#ifndef SIFTDB_UTIL_BASE_COMPRESSION_H_
#define SIFTDB_UTIL_BASE_COMPRESSION_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace siftdb::internal {

// Stored with each block.
enum class Codec : uint8_t { kNone = 0, kSnappy = 1, kZstd = 2 };

// No codec makes more bytes than this of one. Zstandard's densest element makes 128 KiB from 4,
// which would let 64 KiB claim 2 GiB, so a frame that is denser than this is padded.
inline constexpr size_t kMaxExpansion = 512;

// Appends `raw` to `out` in the codec `wanted`, or as it is if that would save under an eighth.
// Returns the codec used.
Codec AppendCompressed(Codec wanted, std::string_view raw, std::string& out);

// Safe to allocate: a size that `stored` could not expand to is `DataLoss`.
absl::StatusOr<size_t> UncompressedSize(Codec codec, std::string_view stored);

// `raw` must have the size that `UncompressedSize` gave.
absl::Status Uncompress(Codec codec, std::string_view stored, std::span<char> raw);

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_BASE_COMPRESSION_H_
