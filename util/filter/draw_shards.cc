#include "util/filter/draw_shards.h"

#include <algorithm>
#include <numeric>

#include "absl/container/flat_hash_set.h"
#include "util/filter/draw.h"

namespace siftdb::internal {
namespace {

// A shard larger than this is mostly copies, and needs no room for them all.
constexpr size_t kUsualShardLimit = 4096;

uint32_t ShardCountFor(size_t draw_count, size_t mean_size) {
  return static_cast<uint32_t>(std::max<size_t>((draw_count + mean_size - 1) / mean_size, 1));
}

}  // namespace

size_t CountHashes(HashPieces pieces) {
  size_t count = 0;
  for (const HashPiece piece : pieces) count += piece.size();
  return count;
}

DrawShards::DrawShards(HashPieces pieces, uint64_t seed, size_t mean_size)
    : memory_(CountHashes(pieces) * sizeof(uint64_t)) {
  Deal(pieces, seed, ShardCountFor(CountHashes(pieces), mean_size));
  // Only now is the number of distinct draws known.
  if (const uint32_t needed = ShardCountFor(draw_count(), mean_size); needed != shard_count()) {
    Deal(pieces, seed, needed);
  }
}

// A counting sort.
void DrawShards::Deal(HashPieces pieces, uint64_t seed, uint32_t shard_count) {
  bounds_.assign(shard_count + 1, 0);
  for (const HashPiece piece : pieces) {
    for (const KeyHash hash : piece) ++bounds_[Pick(FirstDraw(hash, seed), shard_count)];
  }
  std::partial_sum(bounds_.begin(), bounds_.end(), bounds_.begin());
  for (const HashPiece piece : pieces) {
    for (const KeyHash hash : piece) {
      const uint64_t draw = FirstDraw(hash, seed);
      draws()[--bounds_[Pick(draw, shard_count)]] = draw;
    }
  }
  DropRepeats();
}

void DrawShards::DropRepeats() {
  absl::flat_hash_set<uint64_t> seen;
  size_t kept = 0;
  for (uint32_t shard = 0; shard < shard_count(); ++shard) {
    const std::span<const uint64_t> dealt = (*this)[shard];
    bounds_[shard] = kept;
    seen.clear();
    seen.reserve(std::min(dealt.size(), kUsualShardLimit));
    for (const uint64_t draw : dealt) {
      if (seen.insert(draw).second) draws()[kept++] = draw;
    }
  }
  bounds_.back() = kept;
}

}  // namespace siftdb::internal
