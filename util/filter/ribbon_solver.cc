#include "util/filter/ribbon_solver.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace siftdb::internal {
namespace {

// With fewer, so many first attempts fail that building slows down and no space is saved.
constexpr size_t kSpareSlots = 4;

}  // namespace

uint32_t RibbonSolver::Solve(std::span<const uint64_t> draws) {
  auto group_count = static_cast<uint32_t>(std::max<size_t>(
      (draws.size() + kSpareSlots + kGroupSlots - 1) / kGroupSlots, kWindowGroups));
  // Growing in proportion keeps the attempts few even if keys were chosen to share one shard.
  while (!Eliminate(draws, group_count)) group_count += 1 + group_count / 128;
  for (int column = 0; column < columns_; column += kLaneCount) Substitute(column, group_count);
  return group_count;
}

// A row on its way to a free slot. Once it is used up it says 0 = 0, or else contradicts the
// others.
class RibbonSolver::MovingRow {
 public:
  MovingRow() = default;
  MovingRow(const RibbonRow& row, std::span<Pivot> pivots)
      : at_(&pivots[size_t{row.first_group} * kGroupSlots]), rest_{row.selected, row.fingerprint} {}

  bool used_up() const { return rest_.selected == 0; }
  bool contradicts() const { return rest_.fingerprint != 0; }

  // Subtracts the pivot of the row's first slot, which never widens the row. If that slot has none,
  // the row becomes it.
  void Step() {
    const int skipped = std::countr_zero(rest_.selected);
    rest_.selected >>= skipped;
    at_ += skipped;
    if (at_->selected == 0) [[unlikely]]
      *at_ = rest_;
    rest_.selected ^= at_->selected;
    rest_.fingerprint ^= at_->fingerprint;
  }

 private:
  Pivot* at_ = nullptr;
  Pivot rest_;
};

// Gaussian elimination. Each step of a row waits for the one before, so two rows take turns.
bool RibbonSolver::Eliminate(std::span<const uint64_t> draws, uint32_t group_count) {
  pivots_.assign(size_t{group_count} * kGroupSlots, {});
  MovingRow first;
  MovingRow second;
  for (const uint64_t draw : draws) {
    first = MovingRow(RibbonRow::For(draw, group_count), pivots_);
    while (!first.used_up() && !second.used_up()) {
      first.Step();
      second.Step();
    }
    if (!first.used_up()) std::swap(first, second);
    if (first.contradicts()) return false;
  }
  while (!second.used_up()) second.Step();
  return !second.contradicts();
}

// From the last slot to the first, each is set to what its pivot's equation lacks. A slot with no
// pivot has the equation 0 = 0, and stays 0.
void RibbonSolver::Substitute(int first_column, uint32_t group_count) {
  constexpr Lanes kToTop = {1 << 15, 1 << 14, 1 << 13, 1 << 12, 1 << 11, 1 << 10, 1 << 9, 1 << 8};
  std::vector<Lanes>& solved = solution_[first_column / kLaneCount];
  solved.resize(group_count);
  RibbonWindow window = {};
  for (uint32_t group = group_count; group-- > 0;) {
    window = {Lanes{}, window[0], window[1], window[2]};
    for (int slot = kGroupSlots - 1; slot >= 0; --slot) {
      const Pivot& pivot = pivots_[size_t{group} * kGroupSlots + slot];
      const Lanes wanted = kToTop * static_cast<uint16_t>(pivot.fingerprint >> first_column);
      window[0] |= (Parities(window, pivot.selected << slot) ^ wanted) >> 15 << slot;
    }
    solved[group] = window[0];
  }
}

}  // namespace siftdb::internal
