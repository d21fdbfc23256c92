// A Ribbon filter (Dillinger and Walzer, 2021): built once from a set of keys, in about 72% of a
// Bloom filter's memory. It stores a solution to one linear equation a key ("ribbon_row.h"), which
// an absent key satisfies with a chance of one half in each column.
//
// One band over a million keys needs a tenth more slots than keys at this window width, and a
// failure anywhere starts it all again. So keys are dealt into shards of a few hundred, each sized
// to the keys it drew and solved alone. That takes 2% more slots than keys at any size, and costs
// a query one read of a directory that is small enough to stay cached.
//
// Immutable, and safe to share between threads.

#ifndef SIFTDB_UTIL_FILTER_RIBBON_H_
#define SIFTDB_UTIL_FILTER_RIBBON_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/base/coding.h"
#include "util/filter/draw_shards.h"
#include "util/filter/ribbon_probe.h"
#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

// The bits a key with which a `Ribbon` of any size lets through at most `rate`. Bits beyond 33 are
// not used.
double RibbonBitsForRate(double rate);

class Ribbon {
 public:
  // Never fails. The result depends only on the set of hashes, the bits and the seed; repeated
  // hashes take no room. Like a Bloom filter rounded up to a line, a small filter keeps the rate
  // and takes a few dozen bytes more than asked.
  static Ribbon Build(HashPieces pieces, double bits_per_key, uint64_t seed);
  // About the `size_bytes` that it would give.
  static size_t BytesFor(uint64_t key_count, double bits_per_key);

  //   | columns u8 | narrow groups u32 | key count u64 | seed u64 | shard count u32 |
  //   | where each shard ends, u32 | words u16 |
  void AppendTo(std::string& out) const;
  // Nothing if the bytes are malformed.
  static std::optional<Ribbon> Read(ByteReader& reader);

  void Prefetch(KeyHash hash) const { probe_.Prefetch(hash); }
  bool MayContain(KeyHash hash) const { return probe_.MayContain(hash); }
  const RibbonProbe& probe() const { return probe_; }

  // Of distinct hashes.
  uint64_t key_count() const { return key_count_; }
  uint64_t seed() const { return probe_.seed; }
  size_t size_bytes() const { return OffsetOf(bounds_.back()) + shard_count() * sizeof(uint32_t); }

  // The share of absent keys that this very filter lets through.
  double ExpectedRate() const;

 private:
  Ribbon() = default;

  uint32_t shard_count() const { return static_cast<uint32_t>(bounds_.size() - 1); }
  uint32_t GroupsIn(uint32_t shard) const { return bounds_[shard + 1] - bounds_[shard]; }
  // Fractions of a bit: the first groups lack the last column, and so do the keys that start there.
  int ColumnsOf(uint32_t group) const {
    return static_cast<int>(probe_.columns) - (group < probe_.narrow_groups ? 1 : 0);
  }
  // Among the words as they are stored.
  size_t OffsetOf(uint32_t group) const {
    return (size_t{group} * probe_.columns - std::min(group, probe_.narrow_groups)) *
           sizeof(uint16_t);
  }
  // Lays the stored words out for the probe, and points it at them.
  void SetWords(std::string_view words);

  RibbonProbe probe_;
  AlignedBuffer words_;                 // padded, so that a whole vector can be read at any group
  std::vector<uint32_t> bounds_ = {0};  // the group where each shard starts, and the last ends
  uint64_t key_count_ = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_RIBBON_H_
