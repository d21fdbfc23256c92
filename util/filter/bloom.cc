#include "util/filter/bloom.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <functional>

namespace siftdb::internal {

Bloom::Bloom(BloomShape shape, uint64_t seed) : Bloom(shape, seed, {}) {}

Bloom::Bloom(BloomShape shape, uint64_t seed, std::string_view bits)
    : bits_(AlignedBuffer::Filled(shape.size_bytes(), bits)),
      seed_(seed),
      shape_(shape),
      even_probes_(shape.probes / shape.lines_per_key),
      spare_probes_(shape.probes % shape.lines_per_key) {
  assert(shape.valid() && bits.size() <= bits_.size());
}

void Bloom::AppendTo(std::string& out) const {
  shape_.AppendTo(out);
  AppendFixed(out, seed_);
  out.append(bits());
}

std::optional<Bloom> Bloom::Read(ByteReader& reader) {
  const BloomShape shape = BloomShape::Read(reader);
  const auto seed = reader.Fixed<uint64_t>();
  const std::string_view bits = reader.Bytes(shape.size_bytes());
  if (!reader.ok() || !shape.valid()) return std::nullopt;
  return Bloom(shape, seed, bits);
}

bool Bloom::Add(KeyHash hash) {
  auto* const bytes = reinterpret_cast<uint8_t*>(bits_.data());
  int fresh = 0;
  shape_.ForEachBit(FirstDraw(hash), [&](uint64_t bit) {
    const int mask = 1 << bit % 8;
    fresh |= mask & ~bytes[bit / 8];
    bytes[bit / 8] |= mask;
  });
  return fresh != 0;
}

// Flattened, so that the answers that nobody wants are not worked out.
[[gnu::flatten]] void Bloom::Add(std::span<const KeyHash> hashes) {
  constexpr size_t kPrefetchDistance = 8;
  auto* const bytes = reinterpret_cast<uint8_t*>(bits_.data());
  for (size_t i = 0; i < hashes.size(); ++i) {
    if (i + kPrefetchDistance < hashes.size()) PrefetchTwoLines(hashes[i + kPrefetchDistance]);
    shape_.ForEachBit(FirstDraw(hashes[i]),
                      [bytes](uint64_t bit) { bytes[bit / 8] |= 1 << bit % 8; });
  }
}

bool Bloom::AddShared(KeyHash hash) {
  PrefetchSecondLine(hash);
  if (MayContain(hash)) return false;
  auto* const bytes = reinterpret_cast<uint8_t*>(bits_.data());
  shape_.ForEachBit(FirstDraw(hash), [&](uint64_t bit) {
    __atomic_fetch_or(&bytes[bit / 8], 1 << bit % 8, __ATOMIC_RELAXED);
  });
  return true;
}

void Bloom::Merge(const Bloom& other) {
  assert(shape_ == other.shape_ && seed_ == other.seed_);
  std::ranges::transform(bits_.span(), other.bits(), bits_.data(), std::bit_or<char>());
}

void Bloom::Clear() { std::ranges::fill(bits_.span(), 0); }

std::array<uint64_t, BloomShape::kLineBits + 1> Bloom::CountLinesByFill() const {
  std::array<uint64_t, BloomShape::kLineBits + 1> lines_with = {};
  for (size_t line = 0; line < bits_.size(); line += kCacheLineBytes) {
    int set = 0;
    for (size_t word = 0; word < kCacheLineBytes; word += sizeof(uint64_t)) {
      set += std::popcount(LoadFixed<uint64_t>(bits_.data() + line + word));
    }
    ++lines_with[set];
  }
  return lines_with;
}

double Bloom::EstimatedCount() const {
  const auto lines_with = CountLinesByFill();
  uint64_t clear = 0;
  for (int set = 0; set <= BloomShape::kLineBits; ++set) {
    clear += lines_with[set] * (BloomShape::kLineBits - set);
  }
  // With no bit clear there could be any number of keys. This gives about the fewest.
  const double share = std::max(static_cast<double>(clear), 0.5) / (8.0 * bits_.size());
  return -std::log(share) * shape_.line_count / shape_.HitsPerKey(1);
}

double Bloom::ExpectedRate() const {
  const auto lines_with = CountLinesByFill();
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
