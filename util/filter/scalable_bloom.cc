#include "util/filter/scalable_bloom.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <utility>

namespace siftdb::internal {

BloomShape ScalableBloom::LayerShape(uint64_t first_capacity, double rate, int layer) {
  constexpr double kTightening = 0.9;
  return BloomShape::ForRate(first_capacity << layer,
                             rate * (1 - kTightening) * std::pow(kTightening, layer));
}

ScalableBloom::ScalableBloom(uint64_t first_capacity, double rate, uint64_t seed)
    : first_capacity_(first_capacity), rate_(rate) {
  layers_.emplace_back(next_shape(), seed);
}

void ScalableBloom::AppendTo(std::string& out) const {
  AppendFixed(out, first_capacity_);
  AppendFixed(out, std::bit_cast<uint64_t>(rate_));
  AppendFixed(out, key_count_);
  AppendFixed(out, static_cast<uint8_t>(layer_count()));
  for (const Bloom& layer : layers_) layer.AppendTo(out);
}

std::optional<ScalableBloom> ScalableBloom::Read(ByteReader& reader) {
  ScalableBloom filter;
  filter.first_capacity_ = reader.Fixed<uint64_t>();
  filter.rate_ = std::bit_cast<double>(reader.Fixed<uint64_t>());
  filter.key_count_ = reader.Fixed<uint64_t>();
  const int layer_count = reader.Fixed<uint8_t>();
  const bool rate_is_valid = filter.rate_ > 0 && filter.rate_ < 1;
  if (filter.first_capacity_ == 0 || !rate_is_valid || layer_count == 0) return std::nullopt;

  for (int number = 0; number < layer_count; ++number) {
    std::optional<Bloom> layer = Bloom::Read(reader);
    // A capacity that the bytes cannot back would let a small input demand a vast next layer.
    if (!layer || filter.first_capacity_ << number > 8 * layer->bits().size()) return std::nullopt;
    filter.layers_.push_back(*std::move(layer));
  }
  if (filter.key_count_ > filter.capacity()) return std::nullopt;
  return filter;
}

void ScalableBloom::Add(KeyHash hash) {
  assert(!full());
  layers_.back().Add(hash);
  ++key_count_;
}

void ScalableBloom::AddLayer() {
  layers_.emplace_back(next_shape(), layers_.back().seed() + kDrawMultiplier);
}

void ScalableBloom::Clear() {
  layers_.erase(layers_.begin() + 1, layers_.end());
  layers_.front().Clear();
  key_count_ = 0;
}

void ScalableBloom::Prefetch(KeyHash hash) const {
  for (const Bloom& layer : layers_) layer.Prefetch(hash);
  layers_.back().PrefetchSecondLine(hash);  // where new keys go, and half of all keys are
}

// The last layers first, as they hold most of the keys.
bool ScalableBloom::MayContain(KeyHash hash) const {
  return std::any_of(layers_.rbegin(), layers_.rend(),
                     [&](const Bloom& layer) { return layer.MayContain(hash); });
}

size_t ScalableBloom::size_bytes() const {
  size_t size = 0;
  for (const Bloom& layer : layers_) size += layer.bits().size();
  return size;
}

double ScalableBloom::ExpectedRate() const {
  double rate = 0;
  for (const Bloom& layer : layers_) rate += (1 - rate) * layer.ExpectedRate();
  return rate;
}

}  // namespace siftdb::internal
