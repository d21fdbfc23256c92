#include "util/filter/fuse_probe.h"

#include "util/base/coding.h"

namespace siftdb::internal {

bool FuseProbe::TailsPass(KeyHash hash) const {
  const char* const tails = reinterpret_cast<const char*>(heads) + shape.cell_count();
  const uint64_t draw = FirstDraw(hash, seed);
  const FuseShape::Cells cells = shape.CellsOf(draw);
  uint32_t wrong = FuseShape::FingerprintOf(draw) >> kHeadBits;
  for (const uint32_t cell : cells) {
    const size_t bit = TailBitsBefore(cell);
    wrong ^= LoadFixed<uint32_t>(tails + bit / 8) >> bit % 8;
  }
  return (wrong & ((1U << TailBitsOf(cells[0])) - 1)) == 0;
}

}  // namespace siftdb::internal
