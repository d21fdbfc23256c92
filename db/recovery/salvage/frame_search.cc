#include "db/recovery/salvage/frame_search.h"

#include <optional>

#include "util/base/coding.h"
#include "util/base/hash.h"

namespace siftdb::internal {
namespace {

bool CouldEndFrame(std::string_view file, size_t end) {
  return IsKnownEncoding(file[end - kBlockTrailerBytes]) &&
         // No checksum has this many zeros, but damage and the footer do.
         LoadFixed<uint32_t>(&file[end - sizeof(uint32_t)]) != 0;
}

// The hash goes on from one try to the next, so that they take linear time together.
std::optional<BlockHandle> FrameAt(std::string_view file, TableId table, size_t start) {
  XXH3_state_t hash = {};
  XXH3_64bits_reset_withSeed(&hash, Raw(table) + start);
  size_t hashed = start;
  for (size_t end = start + kBlockTrailerBytes; end <= file.size(); ++end) {
    if (!CouldEndFrame(file, end)) continue;
    const size_t checksum = end - sizeof(uint64_t);
    XXH3_64bits_update(&hash, &file[hashed], checksum - hashed);
    hashed = checksum;
    if (XXH3_64bits_digest(&hash) == LoadFixed<uint64_t>(&file[checksum]))
      return BlockHandle{start, end - start};
  }
  return std::nullopt;
}

// Each try takes time in the size that it allows. So short frames are looked for first and far, and
// then longer ones before the first that was found.
std::optional<BlockHandle> FrameAfterDamage(std::string_view file, TableId table, size_t damage) {
  constexpr size_t kBytesPerSearch = size_t{1} << 30;
  std::optional<BlockHandle> first;
  for (const size_t max_size : {size_t{8} << 10, size_t{128} << 10, size_t{2} << 20}) {
    if (first.has_value()) file = file.substr(0, first->offset);
    size_t tries_left = kBytesPerSearch / max_size;
    for (size_t start = damage + kBlockTrailerBytes; start < file.size() && tries_left > 0;
         ++start) {
      if (!CouldEndFrame(file, start)) continue;
      --tries_left;
      if (const auto frame = FrameAt(file.substr(0, start + max_size), table, start)) {
        first = frame;
        break;
      }
    }
    if (first.has_value() && first->offset - damage <= max_size) break;
  }
  return first;
}

}  // namespace

bool StartsWithFrame(std::string_view file, TableId table) {
  return FrameAt(file, table, 0).has_value();
}

std::vector<BlockHandle> FindFrames(std::string_view file, TableId table) {
  std::vector<BlockHandle> frames;
  for (size_t offset = 0;; offset = frames.back().end()) {
    std::optional<BlockHandle> frame = FrameAt(file, table, offset);
    if (!frame.has_value()) frame = FrameAfterDamage(file, table, offset);
    if (!frame.has_value()) return frames;
    frames.push_back(*frame);
  }
}

}  // namespace siftdb::internal
