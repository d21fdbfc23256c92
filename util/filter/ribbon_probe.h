// The query of a Ribbon filter, as plain fields that a hot path can copy and inline.
//
// Eight columns turn away all but one absent key in 256, so only they are tested inline, with no
// branch before the answer. That needs only 128-bit vectors, and so is one code for all processors.

#ifndef SIFTDB_UTIL_FILTER_RIBBON_PROBE_H_
#define SIFTDB_UTIL_FILTER_RIBBON_PROBE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "util/base/hash.h"
#include "util/base/prefetch.h"
#include "util/filter/draw.h"
#include "util/filter/ribbon_row.h"

namespace siftdb::internal {

// Valid while its `Ribbon` lives, even if that is moved.
struct RibbonProbe {
  // A window that starts in a narrow group may end in wide ones. In memory those are there twice,
  // once cut narrow, so that the groups of any window are evenly spaced:
  //
  //   | narrow groups | the first three wide groups, cut | wide groups |
  static constexpr int kCutGroups = kWindowGroups - 1;

  const char* wide_groups = nullptr;
  const uint32_t* bounds = nullptr;  // the group where each shard starts, and the last ends
  uint64_t seed = 0;
  uint32_t shard_count = 0;
  uint32_t narrow_groups = 0;
  uint32_t columns = 0;  // of a wide group

  bool MayContain(KeyHash hash) const {
    if (!Passes(WindowOf(hash), 0)) [[likely]]
      return false;
    return LaterColumnsPass(hash);
  }

  // Starts loading the window that `MayContain` reads.
  void Prefetch(KeyHash hash) const {
    const Window window = WindowOf(hash);
    const size_t last = kCutGroups * window.group_bytes() + sizeof(Lanes) - 1;
    PrefetchLine(window.words);
    PrefetchLine(window.words + last / 2);
    PrefetchLine(window.words + last);
  }

 private:
  struct Window {
    RibbonRow row;
    const char* words;
    size_t columns;

    size_t group_bytes() const { return columns * sizeof(uint16_t); }
  };

  Window WindowOf(KeyHash hash) const {
    const uint64_t draw = FirstDraw(hash, seed);
    const uint32_t* const shard = bounds + Pick(draw, shard_count);
    const RibbonRow row = RibbonRow::For(draw, shard[1] - shard[0]);
    // By arithmetic, since a branch on the width could not be predicted.
    const int64_t group = int64_t{shard[0] + row.first_group} - narrow_groups;
    const int64_t narrowing = group >> 63;  // -1 or 0
    const int64_t width = columns + narrowing;
    return {row, wide_groups + (group + kCutGroups * narrowing) * width * int64_t{sizeof(uint16_t)},
            static_cast<size_t>(width)};
  }

  // Whether the equations hold in as many of the eight columns from `first` as the window has.
  static bool Passes(const Window& window, size_t first) {
    const auto lanes = [&](int group) {
      return LoadLanes(window.words + first * sizeof(uint16_t) + group * window.group_bytes());
    };
    const Lanes parities = Parities({lanes(0), lanes(1), lanes(2), lanes(3)}, window.row.selected);
    const uint32_t wrong = TopBits(parities) ^ window.row.fingerprint >> first;
    return static_cast<uint8_t>(wrong & ((uint64_t{1} << (window.columns - first)) - 1)) == 0;
  }

  bool LaterColumnsPass(KeyHash hash) const;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_RIBBON_PROBE_H_
