// The distinct first draws of a set of keys, dealt into shards by their high bits. Takes eight
// bytes a key.

#ifndef SIFTDB_UTIL_FILTER_DRAW_SHARDS_H_
#define SIFTDB_UTIL_FILTER_DRAW_SHARDS_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "util/base/hash.h"
#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

// Hashes in several pieces, so that collecting them never has to move them all.
using HashPiece = std::span<const KeyHash>;
using HashPieces = std::span<const HashPiece>;

inline std::array<HashPiece, 1> OnePiece(HashPiece hashes) { return {hashes}; }

size_t CountHashes(HashPieces pieces);

class DrawShards {
 public:
  // Makes the fewest shards that hold at most `mean_size` distinct draws on average.
  DrawShards(HashPieces pieces, uint64_t seed, size_t mean_size);

  uint32_t shard_count() const { return static_cast<uint32_t>(bounds_.size() - 1); }
  size_t draw_count() const { return bounds_.back(); }

  // The draws for which `Pick(draw, shard_count())` is `shard`.
  std::span<const uint64_t> operator[](uint32_t shard) const {
    return {draws() + bounds_[shard], draws() + bounds_[shard + 1]};
  }

 private:
  uint64_t* draws() const { return reinterpret_cast<uint64_t*>(memory_.data()); }

  void Deal(HashPieces pieces, uint64_t seed, uint32_t shard_count);
  void DropRepeats();

  AlignedBuffer memory_;
  std::vector<size_t> bounds_;  // where each shard starts, and where the last ends
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_DRAW_SHARDS_H_
