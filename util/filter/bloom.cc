#include "util/filter/bloom.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <limits>
#include <numbers>

namespace siftdb::internal {
namespace {

int BestProbeCount(double bits_per_key) {
  return static_cast<int>(std::clamp(std::round(bits_per_key * std::numbers::ln2), 1.0, 32.0));
}

// The chance that `probes` random bits of a line are all set. For each line of a key, the number of
// keys that use this one as such is Poisson, so a given set of bits is clear with a chance that has
// a closed form. Inclusion and exclusion does the rest.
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
    double hits = 0;
    for (int line = 0; line < shape.lines_per_key; ++line) {
      hits += 1 - std::pow(1 - bits / kLineBits, shape.ProbesInLine(line));
    }
    rate += weights[bits] * std::exp(-hits * kLineBits / bits_per_key);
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

double BloomFormulaRate(double bits_per_key) {
  if (bits_per_key <= 0) return 1;
  const int probes = BestProbeCount(bits_per_key);
  return std::pow(1 - std::exp(-probes / bits_per_key), probes);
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

void Bloom::AppendTo(std::string& out) const {
  AppendFixed(out, shape_.probes);
  AppendFixed(out, shape_.lines_per_key);
  AppendFixed(out, shape_.line_count);
  AppendFixed(out, seed_);
  out.append(bits());
}

std::optional<Bloom> Bloom::Read(ByteReader& reader) {
  BloomShape shape;
  shape.probes = reader.Fixed<uint8_t>();
  shape.lines_per_key = reader.Fixed<uint8_t>();
  shape.line_count = reader.Fixed<uint32_t>();
  const auto seed = reader.Fixed<uint64_t>();
  const std::string_view bits = reader.Bytes(shape.size_bytes());
  if (!reader.ok() || !shape.valid()) return std::nullopt;
  return Bloom(shape, seed, bits);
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
