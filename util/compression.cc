#include "util/compression.h"

#include <snappy.h>

#include "absl/strings/str_cat.h"
#include "util/coding.h"

namespace siftdb::internal {
namespace {

// Snappy's densest element makes 64 bytes from 3.
constexpr size_t kMaxSnappyExpansion = 22;

// Snappy stores a length in 32 bits. Only many snapshots of one huge value come near that.
constexpr size_t kMaxSnappyInputBytes = size_t{1} << 31;

}  // namespace

Codec AppendCompressed(Codec wanted, std::string_view raw, std::string& out) {
  if (wanted == Codec::kSnappy && raw.size() <= kMaxSnappyInputBytes) {
    const size_t start = out.size();
    out.resize(start + snappy::MaxCompressedLength(raw.size()));
    size_t size = 0;
    snappy::RawCompress(raw.data(), raw.size(), &out[start], &size);
    const bool pays = size < raw.size() - raw.size() / 8;
    out.resize(start + (pays ? size : 0));
    if (pays) return Codec::kSnappy;
  }
  out.append(raw);
  return Codec::kNone;
}

absl::StatusOr<size_t> UncompressedSize(Codec codec, std::string_view stored) {
  switch (codec) {
    case Codec::kNone:
      return stored.size();
    case Codec::kSnappy: {
      size_t size = 0;
      if (snappy::GetUncompressedLength(stored.data(), stored.size(), &size) &&
          size <= stored.size() * kMaxSnappyExpansion) {
        return size;
      }
      return absl::DataLossError("a compressed block claims an impossible size");
    }
  }
  return absl::UnimplementedError(
      absl::StrCat("unknown compression codec ", int{Raw(codec)}, ": upgrade siftdb"));
}

absl::Status Uncompress(Codec codec, std::string_view stored, std::span<char> raw) {
  if (codec == Codec::kNone) {
    StoreBytes(raw.data(), stored);
  } else if (!snappy::RawUncompress(stored.data(), stored.size(), raw.data())) {
    return absl::DataLossError("a block does not uncompress");
  }
  return absl::OkStatus();
}

}  // namespace siftdb::internal
