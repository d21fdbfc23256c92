#include "table/format/columns.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "util/base/coding.h"

namespace siftdb::internal {
namespace {

constexpr size_t kTileSide = kLeastQuickWidth;
using Tile = std::array<uint64_t, kTileSide>;

// Swaps the two corners that are off the diagonal in each square of twice `kSide` bytes.
template <size_t kSide>
void SwapCorners(Tile& tile, uint64_t left_bytes) {
#pragma GCC unroll 8
  for (size_t line = 0; line < kTileSide; ++line) {
    if ((line & kSide) != 0) continue;
    const uint64_t differing = (tile[line] >> 8 * kSide ^ tile[line + kSide]) & left_bytes;
    tile[line] ^= differing << 8 * kSide;
    tile[line + kSide] ^= differing;
  }
}

void TransposeTile(const char* from, size_t from_step, char* to, size_t to_step) {
  Tile tile;
#pragma GCC unroll 8
  for (size_t line = 0; line < kTileSide; ++line)
    tile[line] = LoadFixed<uint64_t>(from + line * from_step);
  SwapCorners<4>(tile, 0x00000000ffffffff);
  SwapCorners<2>(tile, 0x0000ffff0000ffff);
  SwapCorners<1>(tile, 0x00ff00ff00ff00ff);
#pragma GCC unroll 8
  for (size_t line = 0; line < kTileSide; ++line) StoreFixed(to + line * to_step, tile[line]);
}

// `from` ends with `height` lines of `width` bytes.
void Transpose(std::string_view from, size_t height, size_t width, char* to) {
  to = StoreBytes(to, from.substr(0, from.size() - height * width));
  from.remove_prefix(from.size() - height * width);
  if (std::min(height, width) < kTileSide) {
    for (size_t i = 0; i < height * width; ++i) to[i % width * height + i / width] = from[i];
    return;
  }
  // The last tile of each side overlaps the one before it.
  for (size_t top = 0; top < height; top += kTileSide) {
    const size_t y = std::min(top, height - kTileSide);
    for (size_t left = 0; left < width; left += kTileSide) {
      const size_t x = std::min(left, width - kTileSide);
      TransposeTile(&from[y * width + x], width, to + x * height + y, height);
    }
  }
}

}  // namespace

void ToColumns(std::string_view rows, Grid grid, char* columns) {
  Transpose(rows, grid.height, grid.width, columns);
}

void FromColumns(std::string_view columns, Grid grid, char* rows) {
  Transpose(columns, grid.width, grid.height, rows);
}

}  // namespace siftdb::internal
