// Solves the equations of one shard of a Ribbon filter. Reused from shard to shard, its memory
// stays in the processor's first cache.

#ifndef SIFTDB_UTIL_FILTER_RIBBON_SOLVER_H_
#define SIFTDB_UTIL_FILTER_RIBBON_SOLVER_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "util/filter/ribbon_row.h"

namespace siftdb::internal {

class RibbonSolver {
 public:
  explicit RibbonSolver(int columns) : columns_(columns) {}

  // Finds slots that satisfy the row of every draw, and returns how many groups they take. The
  // result depends on the set of draws and not on their order.
  uint32_t Solve(std::span<const uint64_t> draws);

  // One word of the last solution.
  uint16_t Word(uint32_t group, int column) const {
    return solution_[column / kLaneCount][group][column % kLaneCount];
  }

 private:
  // An equation whose first selected slot is the one it is kept under. Bit 0 is that slot.
  struct Pivot {
    uint64_t selected = 0;
    uint32_t fingerprint = 0;
  };

  class MovingRow;

  // False if the rows contradict each other.
  bool Eliminate(std::span<const uint64_t> draws, uint32_t group_count);
  void Substitute(int first_column, uint32_t group_count);

  int columns_;
  std::vector<Pivot> pivots_;
  std::array<std::vector<Lanes>, kMaxColumns / kLaneCount> solution_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_RIBBON_SOLVER_H_
