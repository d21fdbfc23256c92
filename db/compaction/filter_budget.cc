#include "db/compaction/filter_budget.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "siftdb/limits.h"

namespace siftdb::internal {

double FilterBitsForRun(double budget, uint64_t keys, std::span<const RunLoad> others) {
  if (budget <= 0 || keys == 0) return budget;
  const auto own_keys = static_cast<double>(keys);
  double all_keys = own_keys;
  double weighted_logs = own_keys * std::log(own_keys);
  double bits_spent = 0;
  for (const RunLoad& other : others) {
    if (other.keys == 0) continue;
    const auto other_keys = static_cast<double>(other.keys);
    all_keys += other_keys;
    weighted_logs += other_keys * std::log(other_keys);
    bits_spent += 8 * static_cast<double>(other.filter_bytes);
  }
  constexpr double kLn2Squared = std::numbers::ln2 * std::numbers::ln2;
  const double best = budget + (weighted_logs / all_keys - std::log(own_keys)) / kLn2Squared;
  const double affordable = (1.09 * budget * all_keys - bits_spent) / own_keys;
  return std::clamp(best, budget / 2,
                    std::clamp(affordable, budget, std::min(3 * budget, kMaxFilterBitsPerKey)));
}

}  // namespace siftdb::internal
