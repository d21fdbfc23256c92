// A binary fuse filter (Graf and Lemire, 2022): built once from a large set of keys, in about 75%
// of a Bloom filter's memory, and as quick to ask. "fuse_probe.h" has the layout.
//
// The paper gives each of a key's three or four cells a segment of its own. Three cells need 15%
// more cells than keys at half a million keys. Four need 8%, and still do when two of them share a
// cache line, so ours has the size of the one and the three memory reads of the other.
//
// Immutable, and safe to share between threads.

#ifndef SIFTDB_UTIL_FILTER_FUSE_H_
#define SIFTDB_UTIL_FILTER_FUSE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "util/base/coding.h"
#include "util/filter/draw_shards.h"
#include "util/filter/fuse_probe.h"
#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

class FuseSolver;

// The bits a key with which any `Fuse` lets through at most `rate`, which is 1/256 or less.
double FuseBitsForRate(double rate);

class Fuse {
 public:
  // Fewer keys need more cells each. This many is reached at about 20,000 keys.
  static constexpr double kMaxCellsPerKey = 1.18;

  // Nothing if the keys are too few, the bits do not give every cell a head, or a few attempts find
  // no solution, as when a hash is repeated. The result depends only on the set of hashes, the bits
  // and the seed.
  static std::optional<Fuse> Build(HashPieces pieces, double bits_per_key, uint64_t seed);

  //   | segment bits u8 | tail bits u8 | segment count u32 | narrow cells u32 | seed u64 |
  //   | heads | tails |
  void AppendTo(std::string& out) const;
  // Nothing if the bytes are malformed.
  static std::optional<Fuse> Read(ByteReader& reader);

  void Prefetch(KeyHash hash) const { probe_.Prefetch(hash); }
  bool MayContain(KeyHash hash) const { return probe_.MayContain(hash); }
  const FuseProbe& probe() const { return probe_; }

  size_t size_bytes() const;

  // The share of absent keys that this very filter lets through.
  double ExpectedRate() const;

 private:
  // Without `cells`, they are all 0.
  explicit Fuse(const FuseProbe& layout, std::string_view cells = {});

  void SetCells(const FuseSolver& solver);

  FuseProbe probe_;
  AlignedBuffer cells_;  // padded, so that a whole word can be read or written at any tail
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_FUSE_H_
