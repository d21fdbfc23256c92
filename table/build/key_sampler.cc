#include "table/build/key_sampler.h"

#include <algorithm>

namespace siftdb::internal {

constexpr size_t kMaxKeySamples = 64;
constexpr uint64_t kBytesPerKeySample = 4096;

void KeySampler::Keep(double priority, const KeySample& key) {
  kept_.emplace(priority, key);
  ShrinkTo(kMaxKeySamples);
}

void KeySampler::ShrinkTo(size_t count) {
  for (; kept_.size() > count; kept_.erase(kept_.begin())) threshold_ = kept_.begin()->first;
}

std::vector<KeySample> KeySampler::Finish() {
  ShrinkTo(total_bytes_ / kBytesPerKeySample);
  std::vector<KeySample> samples;
  for (auto [priority, sample] : kept_) {
    sample.weight_bytes = std::max(sample.weight_bytes, static_cast<uint64_t>(threshold_));
    samples.push_back(sample);
  }
  return samples;
}

}  // namespace siftdb::internal
