#include "util/filter/fuse_solver.h"

#include <algorithm>
#include <vector>

namespace siftdb::internal {
namespace {

// A cell holds the sum of its keys' draws, each with 1 in its unused bits. So those bits count the
// keys, and the sum of a cell with one key is that key's draw.
constexpr uint64_t kCountMask = (uint64_t{1} << FuseShape::kUnusedDrawBits) - 1;

uint64_t CountOf(uint64_t sum) { return sum & kCountMask; }

// The sums of a large table outgrow the processor's caches, and keys reach them in no order.
constexpr size_t kLookAhead = 12;

void PrefetchCells(FuseShape shape, uint64_t draw, const uint64_t* sums) {
#pragma GCC unroll 4
  for (const uint32_t cell : shape.CellsOf(draw)) PrefetchLine(sums + cell);
}

}  // namespace

// The queue has a spare place, as `Peel` writes a cell there before it knows whether to keep it.
FuseSolver::FuseSolver(FuseShape shape)
    : shape_(shape),
      memory_(shape.cell_count() * sizeof(uint64_t) + (shape.cell_count() + 1) * sizeof(uint32_t)) {
  std::fill_n(sums(), shape.cell_count(), 0);
}

bool FuseSolver::Solve(HashPieces pieces, uint64_t seed) {
  if (!AddKeys(pieces, seed)) return false;
  const std::span<const uint32_t> peeled = Peel();
  if (peeled.size() != CountHashes(pieces)) return false;
  Assign(peeled);
  return true;
}

bool FuseSolver::AddKeys(HashPieces pieces, uint64_t seed) {
  const FuseShape shape = shape_;
  uint64_t* const sums = this->sums();
  // A count sets its top bit on the way to overflowing.
  uint64_t bits_seen = 0;
  for (const HashPiece piece : pieces) {
    for (size_t key = 0; key < piece.size(); ++key) {
      if (key + kLookAhead < piece.size())
        PrefetchCells(shape, FirstDraw(piece[key + kLookAhead], seed), sums);
      const uint64_t draw = (FirstDraw(piece[key], seed) & ~kCountMask) + 1;
#pragma GCC unroll 4
      for (const uint32_t cell : shape.CellsOf(draw)) bits_seen |= sums[cell] += draw;
    }
  }
  return CountOf(bits_seen) <= kCountMask / 2;
}

// A count falls to 1 only once, so no cell is queued twice. Whether it does cannot be predicted, so
// that moves the end of the queue by arithmetic.
std::span<const uint32_t> FuseSolver::Peel() {
  const FuseShape shape = shape_;
  uint64_t* const sums = this->sums();
  uint32_t* const queue = this->queue();
  size_t end = 0;
  const auto queue_if_single = [&](uint32_t cell) {
    queue[end] = cell;
    end += static_cast<size_t>(CountOf(sums[cell]) == 1);
  };
  for (uint32_t cell = 0; cell < shape.cell_count(); ++cell) queue_if_single(cell);

  size_t peeled = 0;
  for (size_t next = 0; next < end; ++next) {
    if (next + kLookAhead < end) PrefetchCells(shape, sums[queue[next + kLookAhead]], sums);
    const uint32_t own = queue[next];
    const uint64_t draw = sums[own];
    if (CountOf(draw) == 0) continue;  // its key has gone by way of another cell
#pragma GCC unroll 4
    for (const uint32_t cell : shape.CellsOf(draw)) {
      sums[cell] -= draw;
      queue_if_single(cell);
    }
    sums[own] = draw;
    queue[peeled++] = own;
  }
  return {queue, peeled};
}

// In the reverse order, a key's other cells are all final: set already, or no key's own and so 0.
void FuseSolver::Assign(std::span<const uint32_t> peeled) {
  const FuseShape shape = shape_;
  uint64_t* const sums = this->sums();
  // NOLINTNEXTLINE(modernize-loop-convert): Clang 14 cannot compile views
  for (auto own = peeled.rbegin(); own != peeled.rend(); ++own) {
    const uint64_t draw = sums[*own];
    const auto [a, b, c, d] = shape.CellsOf(draw);
    // One of the four is the key's own cell, which still holds the draw.
    sums[*own] = sums[a] ^ sums[b] ^ sums[c] ^ sums[d] ^ draw ^ FuseShape::FingerprintOf(draw);
  }
}

}  // namespace siftdb::internal
