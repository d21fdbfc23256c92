// The query of a binary fuse filter, as plain fields that a hot path can copy and inline.
//
// A key has four cells, whose XOR is its fingerprint. They lie in three neighbouring segments, and
// the first two share a cache line:
//
//   | ... | segment s:  a b     | segment s + 1:       c | segment s + 2:  d    | ... |
//
// The low eight bits of every cell, its head, are stored apart from the rest, its tail. Heads turn
// away all but one absent key in 256 with four plain byte loads, so only they are tested inline.

#ifndef SIFTDB_UTIL_FILTER_FUSE_PROBE_H_
#define SIFTDB_UTIL_FILTER_FUSE_PROBE_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "util/base/hash.h"
#include "util/base/prefetch.h"
#include "util/filter/draw.h"

namespace siftdb::internal {

struct FuseShape {
  static constexpr int kSegmentsPerKey = 3;
  static constexpr int kMinSegmentBits = 6;  // a cache line of heads
  static constexpr int kMaxSegmentBits = 16;
  // Nothing depends on so many low bits of a draw, which leaves the solver room to count in them.
  static constexpr int kUnusedDrawBits = 8;

  using Cells = std::array<uint32_t, 4>;

  uint32_t segment_cells = 0;  // a power of two
  uint32_t start_cells = 0;    // where a key's first cell may be: all but the last two segments

  size_t cell_count() const { return start_cells + size_t{kSegmentsPerKey - 1} * segment_cells; }

  Cells CellsOf(uint64_t draw) const {
    const uint32_t first = Pick(draw, start_cells);
    const uint64_t rest = NextDraw(draw >> kUnusedDrawBits);
    const auto within = [&](int shift) {
      return static_cast<uint32_t>(rest >> shift) & (segment_cells - 1);
    };
    return {first, first ^ std::max(static_cast<uint32_t>(rest >> 58), 1U),
            (first + segment_cells) ^ within(0), (first + 2 * segment_cells) ^ within(32)};
  }
  static uint32_t FingerprintOf(uint64_t draw) {
    return static_cast<uint32_t>(draw >> kUnusedDrawBits);
  }
};

// Valid while its `Fuse` lives, even if that is moved.
struct FuseProbe {
  static constexpr int kHeadBits = 8;
  static constexpr int kMaxTailBits = 24;

  const uint8_t* heads = nullptr;  // the tails follow them
  uint64_t seed = 0;
  FuseShape shape;
  // Fractions of a bit: the first cells lack the last bit, and so do the keys that start there.
  uint32_t narrow_cells = 0;
  uint32_t tail_bits = 0;

  bool MayContain(KeyHash hash) const {
    if (!HeadsPass(hash)) [[likely]]
      return false;
    return TailsPass(hash);
  }
  // Its two steps.
  bool HeadsPass(KeyHash hash) const {
    const uint64_t draw = FirstDraw(hash, seed);
    const auto [a, b, c, d] = shape.CellsOf(draw);
    return (heads[a] ^ heads[b] ^ heads[c] ^ heads[d]) ==
           static_cast<uint8_t>(FuseShape::FingerprintOf(draw));
  }
  bool TailsPass(KeyHash hash) const;

  // Starts loading the three lines that `HeadsPass` reads.
  void Prefetch(KeyHash hash) const {
    const FuseShape::Cells cells = shape.CellsOf(FirstDraw(hash, seed));
    PrefetchLine(heads + cells[0]);
    PrefetchLine(heads + cells[2]);
    PrefetchLine(heads + cells[3]);
  }

  void PrefetchTails(KeyHash hash) const {
    for (const uint32_t cell : shape.CellsOf(FirstDraw(hash, seed)))
      PrefetchLine(heads + shape.cell_count() + TailBitsBefore(cell) / 8);
  }

  uint32_t TailBitsOf(size_t cell) const { return tail_bits - (cell < narrow_cells ? 1 : 0); }
  size_t TailBitsBefore(size_t cell) const {
    return cell * tail_bits - std::min<size_t>(cell, narrow_cells);
  }
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_FUSE_PROBE_H_
