// Finds the cells of a binary fuse filter, by peeling.
//
// A cell that only one key has can be set last, to whatever that key still lacks. Setting the key
// aside leaves other cells with one key, and so on. The segments at both ends have few keys, so the
// peeling starts there and burns inwards like a fuse, even through segments that are nearly full.

#ifndef SIFTDB_UTIL_FILTER_FUSE_SOLVER_H_
#define SIFTDB_UTIL_FILTER_FUSE_SOLVER_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "util/filter/draw_shards.h"
#include "util/filter/fuse_probe.h"
#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

// For one attempt. Takes twelve bytes a cell.
class FuseSolver {
 public:
  explicit FuseSolver(FuseShape shape);

  // False if some keys cannot be peeled, as is always so when a hash is repeated. The solution
  // depends on the set of hashes and not on their order.
  bool Solve(HashPieces pieces, uint64_t seed);

  // Of the solution, for fingerprints of all 32 bits.
  uint32_t Cell(size_t index) const { return static_cast<uint32_t>(sums()[index]); }

 private:
  uint64_t* sums() const { return reinterpret_cast<uint64_t*>(memory_.data()); }
  uint32_t* queue() const { return reinterpret_cast<uint32_t*>(sums() + shape_.cell_count()); }

  // False if a cell has more keys than can be counted.
  bool AddKeys(HashPieces pieces, uint64_t seed);
  // A cell for each key that could be set aside, in that order.
  std::span<const uint32_t> Peel();
  void Assign(std::span<const uint32_t> peeled);

  FuseShape shape_;
  AlignedBuffer memory_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_FUSE_SOLVER_H_
