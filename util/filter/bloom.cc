#include "util/filter/bloom.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <limits>
#include <numbers>

#include "util/coding.h"

namespace siftdb::internal {
namespace {

int BestProbeCount(double bits_per_key) {
  return static_cast<int>(std::clamp(std::round(bits_per_key * std::numbers::ln2), 1.0, 32.0));
}

}  // namespace

BloomShape BloomShape::For(uint64_t key_count, double bits_per_key) {
  const double lines = std::ceil(static_cast<double>(key_count) * bits_per_key / kLineBits);
  const int probes = BestProbeCount(bits_per_key);
  // More than six probes in a line begin to cost accuracy; fewer than three pass it too often.
  const int lines_per_key = probes <= 4 ? 1 : std::max(2, (probes + 5) / 6);
  return {.line_count = static_cast<uint32_t>(
              std::clamp<double>(lines, 1, std::numeric_limits<uint32_t>::max())),
          .probes = static_cast<uint8_t>(probes),
          .lines_per_key = static_cast<uint8_t>(lines_per_key)};
}

double BloomFormulaRate(double bits_per_key) {
  if (bits_per_key <= 0) return 1;
  const int probes = BestProbeCount(bits_per_key);
  return std::pow(1 - std::exp(-probes / bits_per_key), probes);
}

Bloom::Bloom(BloomShape shape, uint64_t seed) : Bloom(shape, seed, {}) {}

Bloom::Bloom(BloomShape shape, uint64_t seed, std::string_view bits)
    : bits_(shape.size_bytes()),
      seed_(seed),
      shape_(shape),
      even_probes_(shape.probes / shape.lines_per_key),
      spare_probes_(shape.probes % shape.lines_per_key) {
  assert(shape.valid() && bits.size() <= bits_.size());
  std::fill(StoreBytes(bits_.data(), bits), bits_.data() + bits_.size(), 0);
}

void Bloom::Add(std::span<const KeyHash> hashes) {
  constexpr size_t kPrefetchDistance = 8;
  for (size_t i = 0; i < hashes.size(); ++i) {
    if (i + kPrefetchDistance < hashes.size()) {
      const uint64_t ahead = FirstDraw(hashes[i + kPrefetchDistance]);
      __builtin_prefetch(Line(ahead));
      __builtin_prefetch(Line(NextDraw(ahead)));
    }
    uint64_t draw = FirstDraw(hashes[i]);
    for (int line = 0, lines = shape_.lines_per_key; line < lines; ++line, draw = NextDraw(draw)) {
      auto* const bytes = reinterpret_cast<uint8_t*>(Line(draw));
      for (int probe = 0, probes = ProbesInLine(line); probe < probes; ++probe) {
        const uint32_t bit = BitInLine(draw, probe);
        bytes[bit / 8] |= 1 << bit % 8;
      }
    }
  }
}

double Bloom::ExpectedRate() const {
  std::array<uint64_t, BloomShape::kLineBits + 1> lines_with = {};  // by the count of set bits
  for (size_t line = 0; line < bits_.size(); line += kCacheLineBytes) {
    int set = 0;
    for (size_t word = 0; word < kCacheLineBytes; word += sizeof(uint64_t)) {
      set += std::popcount(LoadFixed<uint64_t>(bits_.data() + line + word));
    }
    ++lines_with[set];
  }
  double rate = 1;
  for (int line = 0; line < shape_.lines_per_key; ++line) {
    double passes = 0;
    for (int set = 0; set <= BloomShape::kLineBits; ++set) {
      const double fill = static_cast<double>(set) / BloomShape::kLineBits;
      passes += static_cast<double>(lines_with[set]) * std::pow(fill, ProbesInLine(line));
    }
    rate *= passes / shape_.line_count;
  }
  return rate;
}

}  // namespace siftdb::internal
