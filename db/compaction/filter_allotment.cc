#include "db/compaction/filter_allotment.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "siftdb/limits.h"

namespace siftdb::internal {
namespace {

// The rest of the tenth is for rounding each filter up.
constexpr double kMostOverBudget = 1.095;

// In bits a key, for a table of the usual size.
double CostOfHalving(FilterDesign design) {
  if (design == FilterDesign::kBloom) return std::numbers::log2e;
  return design == FilterDesign::kFuse ? 1.09 : 1.03;
}

// Runs that share some bits in the best way.
class SharingRuns {
 public:
  // The first is the run whose share is wanted.
  SharingRuns(uint64_t keys, FilterDesign design)
      : own_keys_(static_cast<double>(keys)), own_cost_(own_keys_ * CostOfHalving(design)) {
    Add(1, keys, design);
  }

  void Add(double count, uint64_t keys_each, FilterDesign design) {
    if (keys_each == 0) return;
    const double cost = static_cast<double>(keys_each) * CostOfHalving(design);
    keys_ += count * static_cast<double>(keys_each);
    cost_ += count * cost;
    weighted_logs_ += count * cost * std::log2(cost);
  }

  double keys() const { return keys_; }
  // The further bits with which they waste no more reads than if they were one run.
  double BitsForBeingApart() const { return cost_ * std::log2(cost_) - weighted_logs_; }
  double OwnBitsPerKey(double all_bits) const {
    return ((all_bits + weighted_logs_) / cost_ - std::log2(own_cost_)) * own_cost_ / own_keys_;
  }

 private:
  double own_keys_;
  double own_cost_;
  double keys_ = 0;
  double cost_ = 0;
  double weighted_logs_ = 0;
};

}  // namespace

double FilterBitsForRun(double budget, uint64_t keys, std::span<const RunLoad> others,
                        FilterDesign design, ComingFlushes coming) {
  const auto has_keys = [](const RunLoad& run) { return run.keys > 0; };
  if (budget <= 0 || keys == 0 || std::ranges::none_of(others, has_keys)) return budget;
  const double ceiling = kMostOverBudget * budget;

  SharingRuns unwritten(keys, design);
  unwritten.Add(coming.count, coming.keys_each, coming.design);
  SharingRuns all = unwritten;
  double unspent_bits = 0;
  for (const RunLoad& other : others) {
    all.Add(1, other.keys, other.design);
    unspent_bits +=
        ceiling * static_cast<double>(other.keys) - 8 * static_cast<double>(other.filter_bytes);
  }
  // A run takes no more than this even if more is unspent, so that each rewrite leaves the others
  // nearer to theirs.
  const double best = all.OwnBitsPerKey(
      std::min(budget * all.keys() + all.BitsForBeingApart(), ceiling * all.keys()));
  // It cannot borrow from flushes that may never come.
  const double affordable =
      std::min(unwritten.OwnBitsPerKey(ceiling * unwritten.keys() + unspent_bits),
               ceiling + unspent_bits / static_cast<double>(keys));
  return std::clamp(best, budget / 2,
                    std::clamp(affordable, budget, std::min(3 * budget, kMaxFilterBitsPerKey)));
}

}  // namespace siftdb::internal
