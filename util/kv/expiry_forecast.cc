#include "util/kv/expiry_forecast.h"

#include <algorithm>
#include <bit>

namespace siftdb::internal {

void ExpiryForecast::Add(WallTime deadline, uint64_t size_bytes) {
  constexpr size_t kMaxSamples = 256;
  latest_ = std::max(latest_, deadline);
  expiring_bytes_ += size_bytes;
  while (samples_.size() * bytes_per_sample_ < expiring_bytes_) {
    samples_.push_back(deadline);
    if (samples_.size() < kMaxSamples) continue;
    // Alternating, or entries that come in a fixed pattern could hide from the samples.
    for (size_t i = 0; i < kMaxSamples / 2; ++i)
      samples_[i] = samples_[2 * i + std::popcount(i) % 2];
    samples_.resize(kMaxSamples / 2);
    bytes_per_sample_ *= 2;
  }
}

WallTime ExpiryForecast::StaleAt(uint64_t total_bytes) const {
  if (samples_.empty() || expiring_bytes_ < total_bytes / 32) return kNever;
  const size_t rank = total_bytes / 4 / bytes_per_sample_;
  if (rank >= samples_.size()) return latest_;
  std::vector<WallTime> sorted = samples_;
  std::ranges::sort(sorted);
  return sorted[rank];
}

}  // namespace siftdb::internal
