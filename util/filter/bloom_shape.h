// Where a Bloom filter keeps the bits of a key, and the rate that follows from it. Bloom filters of
// bits and of counters share this.

#ifndef SIFTDB_UTIL_FILTER_BLOOM_SHAPE_H_
#define SIFTDB_UTIL_FILTER_BLOOM_SHAPE_H_

#include <cstdint>
#include <string>

#include "util/base/coding.h"
#include "util/filter/draw.h"
#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

struct BloomShape {
  static constexpr int kLineBits = 512;
  static constexpr int kMaxProbesPerLine = 8;

  // Each line of a key comes from one 64-bit draw: the high half picks the line, and the low half,
  // times one of these, a bit in it. They are the fractions of the first primes' roots, made odd.
  static constexpr uint32_t kMultipliers[kMaxProbesPerLine] = {0x6a09e667, 0xbb67ae85, 0x3c6ef373,
                                                               0xa54ff53b, 0x510e527f, 0x9b05688d,
                                                               0x1f83d9ab, 0x5be0cd19};

  uint32_t line_count = 0;
  uint8_t probes = 0;         // bits set for each key
  uint8_t lines_per_key = 0;  // the probes are dealt evenly over these, spare ones to the first

  // The best shape for this much memory, which is rounded up to whole lines.
  static BloomShape For(uint64_t key_count, double bits_per_key);
  // A shape that meets `rate` whichever keys it is given, and not only on average.
  static BloomShape ForRate(uint64_t key_count, double rate);

  //   | probes u8 | lines per key u8 | line count u32 |
  void AppendTo(std::string& out) const;
  static BloomShape Read(ByteReader& reader);

  bool operator==(const BloomShape&) const = default;
  bool valid() const {
    return line_count > 0 && lines_per_key > 0 && lines_per_key <= probes &&
           probes <= lines_per_key * kMaxProbesPerLine;
  }
  size_t size_bytes() const { return size_t{line_count} * kCacheLineBytes; }

  int ProbesInLine(int line) const {
    return probes / lines_per_key + (line < probes % lines_per_key ? 1 : 0);
  }
  static uint32_t BitInLine(uint64_t draw, int probe) {
    return static_cast<uint32_t>(draw) * kMultipliers[probe] >> 23;
  }

  // Calls `visit` with the number of each bit of the key whose first draw is `draw`.
  template <typename Visit>
  void ForEachBit(uint64_t draw, Visit visit) const {
    const BloomShape shape = *this;  // which `visit` cannot change, so it stays in registers
    for (int line = 0; line < shape.lines_per_key; ++line, draw = NextDraw(draw)) {
      const uint64_t first_bit = uint64_t{Pick(draw, shape.line_count)} * kLineBits;
      for (int probe = 0; probe < shape.ProbesInLine(line); ++probe) {
        visit(first_bit + BitInLine(draw, probe));
      }
    }
  }

  // A filter with k keys for each of its lines leaves `bits` given bits of one line all clear with
  // the chance e^(-k * this).
  double HitsPerKey(int bits) const;
};

// What a large `Bloom` of the best shape lets through, cache lines and all.
double BloomRate(double bits_per_key);
// The inverse. No rate is given more than 128 bits.
double BloomBitsForRate(double rate);

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_BLOOM_SHAPE_H_
