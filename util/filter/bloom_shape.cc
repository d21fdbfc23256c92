#include "util/filter/bloom_shape.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace siftdb::internal {
namespace {

int BestProbeCount(double bits_per_key) {
  return static_cast<int>(std::clamp(std::round(bits_per_key * std::numbers::ln2), 1.0, 32.0));
}

// The chance that `probes` random bits of a line are all set, by inclusion and exclusion.
double LinePassRate(const BloomShape& shape, double bits_per_key, int probes) {
  constexpr double kLineBits = BloomShape::kLineBits;
  // The product of (1 - [bit is clear]) over the probes, as a sum over the count of distinct bits.
  std::array<double, BloomShape::kMaxProbesPerLine + 1> weights = {1};
  for (int probe = 0; probe < probes; ++probe) {
    for (int bits = probe; bits >= 0; --bits) {
      const double fresh = weights[bits] * (1 - bits / kLineBits);
      weights[bits + 1] -= fresh;
      weights[bits] = fresh;
    }
  }
  double rate = 0;
  for (int bits = 0; bits <= probes; ++bits) {
    rate += weights[bits] * std::exp(-shape.HitsPerKey(bits) * kLineBits / bits_per_key);
  }
  return rate;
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

BloomShape BloomShape::ForRate(uint64_t key_count, double rate) {
  // Some sets of keys overlap less than others, and so set more bits. The spread is that of a
  // quarter of the root of their number, so this is eight standard deviations.
  const auto spare = static_cast<uint64_t>(2 * std::sqrt(static_cast<double>(key_count)));
  return For(key_count + spare, BloomBitsForRate(rate));
}

void BloomShape::AppendTo(std::string& out) const {
  AppendFixed(out, probes);
  AppendFixed(out, lines_per_key);
  AppendFixed(out, line_count);
}

BloomShape BloomShape::Read(ByteReader& reader) {
  BloomShape shape;
  shape.probes = reader.Fixed<uint8_t>();
  shape.lines_per_key = reader.Fixed<uint8_t>();
  shape.line_count = reader.Fixed<uint32_t>();
  return shape;
}

double BloomShape::HitsPerKey(int bits) const {
  double hits = 0;
  for (int line = 0; line < lines_per_key; ++line) {
    hits += 1 - std::pow(1 - static_cast<double>(bits) / kLineBits, ProbesInLine(line));
  }
  return hits;
}

double BloomRate(double bits_per_key) {
  if (bits_per_key <= 0) return 1;
  const BloomShape shape = BloomShape::For(1, bits_per_key);
  double rate = 1;
  for (int line = 0; line < shape.lines_per_key; ++line) {
    rate *= LinePassRate(shape, bits_per_key, shape.ProbesInLine(line));
  }
  return rate;
}

double BloomBitsForRate(double rate) {
  double too_few = 0;
  double enough = 128;
  while (enough - too_few > 1.0 / 1024) {
    const double bits = (too_few + enough) / 2;
    (BloomRate(bits) <= rate ? enough : too_few) = bits;
  }
  return enough;
}

}  // namespace siftdb::internal
