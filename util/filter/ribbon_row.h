// The equation that a key stands for in a Ribbon filter, and how to evaluate it.
//
// A slot holds one bit for each column. A key selects some of 64 neighbouring slots, and in each
// column their XOR must equal a bit of its fingerprint. Slots are stored in groups of sixteen, one
// 16-bit word a column, and a key's window starts at a group:
//
//   | group 5: col 0, col 1, ... col 6 | group 6: ... | group 7: ... | group 8: ... |
//
// So a window is one short run of memory (56 bytes at seven columns), and a 128-bit vector, which
// every 64-bit processor has, evaluates eight columns at once.

#ifndef SIFTDB_UTIL_FILTER_RIBBON_ROW_H_
#define SIFTDB_UTIL_FILTER_RIBBON_ROW_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "util/filter/draw.h"

namespace siftdb::internal {

inline constexpr int kGroupSlots = 16;
inline constexpr int kWindowGroups = 4;
inline constexpr int kMaxColumns = 32;

// A word of each of eight columns.
using Lanes = uint16_t __attribute__((vector_size(16)));
inline constexpr int kLaneCount = 8;

inline Lanes LoadLanes(const char* from) {
  Lanes lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

using RibbonWindow = std::array<Lanes, kWindowGroups>;

// In the top bit of each lane, the XOR of that column's `selected` slots.
inline Lanes Parities(const RibbonWindow& window, uint64_t selected) {
  using Halves = uint64_t __attribute__((vector_size(sizeof(Lanes))));
  const auto of_group = std::bit_cast<Lanes>(Halves{selected, 0});
  Lanes sum = ((window[1] & of_group[1]) ^ (window[2] & of_group[2]) ^ (window[3] & of_group[3])) ^
              (window[0] & of_group[0]);
  sum ^= sum << 8;
  sum ^= sum << 4;
  sum ^= sum << 2;
  return sum ^ sum << 1;
}

// Bit i is the top bit of lane i.
inline uint32_t PortableTopBits(Lanes lanes) {
  using Bytes = uint8_t __attribute__((vector_size(kLaneCount)));
  // The product has the low bit of byte i at bit 56 + i.
  return std::bit_cast<uint64_t>(__builtin_convertvector(lanes >> 15, Bytes)) *
             0x0102040810204080 >>
         56;
}

inline uint32_t TopBits(Lanes lanes) {
#ifdef __SSE2__
  return _mm_movemask_epi8(_mm_packs_epi16(std::bit_cast<__m128i>(lanes), _mm_setzero_si128()));
#else
  return PortableTopBits(lanes);
#endif
}

struct RibbonRow {
  // A window is centred on a random slot, and pushed back inside where it would leave the shard.
  // That crowds both ends, which otherwise too few windows would reach.
  static constexpr int kSlotsBeforeCentre = 24;

  uint64_t selected;  // bit i: slot i of the window
  uint32_t fingerprint;
  uint32_t first_group;

  // The row of a key in a shard of `group_count` groups. The size also serves as the shard's seed,
  // so a shard that cannot be solved gets a new system by growing.
  static RibbonRow For(uint64_t draw, uint32_t group_count) {
    const uint64_t selected = NextDraw(draw + group_count * kDrawMultiplier);
    const uint64_t rest = NextDraw(selected);
    const auto centre = static_cast<int64_t>((rest >> 32) * group_count >> 28);
    const int64_t first_group = std::max<int64_t>(centre - kSlotsBeforeCentre, 0) / kGroupSlots;
    return {selected, static_cast<uint32_t>(rest),
            std::min(static_cast<uint32_t>(first_group), group_count - kWindowGroups)};
  }
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_RIBBON_ROW_H_
