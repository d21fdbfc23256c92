// A Bloom filter whose probes are grouped by cache line.
//
// With all of a key's probes in one line, lines that draw more keys than the average raise the
// false-positive rate well over the formula's (0.97% against 0.82% at 10 bits a key). So the probes
// are split over a few lines, and a line is read only if the one before it passes. That nearly
// meets the formula (0.84%), and an absent key still costs about one line.
//
// Once filled, a filter is safe to share between threads.

#ifndef SIFTDB_UTIL_FILTER_BLOOM_H_
#define SIFTDB_UTIL_FILTER_BLOOM_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "util/aligned_buffer.h"
#include "util/coding.h"
#include "util/filter/draw.h"
#include "util/hash.h"

namespace siftdb::internal {

struct BloomShape {
  static constexpr int kLineBits = 512;
  static constexpr int kMaxProbesPerLine = 8;

  uint32_t line_count = 0;
  uint8_t probes = 0;         // bits set for each key
  uint8_t lines_per_key = 0;  // the probes are dealt evenly over these, spare ones to the first

  // The best shape for this much memory, which is rounded up to whole lines.
  static BloomShape For(uint64_t key_count, double bits_per_key);

  bool valid() const {
    return line_count > 0 && lines_per_key > 0 && lines_per_key <= probes &&
           probes <= lines_per_key * kMaxProbesPerLine;
  }
  int ProbesInLine(int line) const { return (probes + lines_per_key - 1 - line) / lines_per_key; }
  size_t size_bytes() const { return size_t{line_count} * kCacheLineBytes; }
};

// (1 - e^(-kn/m))^k at the best whole k: what a filter with no cache lines would let through.
double BloomFormulaRate(double bits_per_key);

// What a large `Bloom` of the best shape lets through, cache lines and all.
double BloomRate(double bits_per_key);
// The inverse. No rate is given more than 128 bits.
double BloomBitsForRate(double rate);

enum class ProbeKind { kPortable, kAvx2 };

ProbeKind FastestProbeKind();
std::string_view Name(ProbeKind kind);

class Bloom {
 public:
  // Empty. Filters with different seeds are fooled by different keys. `shape` must be valid.
  Bloom(BloomShape shape, uint64_t seed);
  // From the `bits()` of a filter with the same shape and seed.
  Bloom(BloomShape shape, uint64_t seed, std::string_view bits);

  //   | probes u8 | lines per key u8 | line count u32 | seed u64 | lines of 64 bytes |
  void AppendTo(std::string& out) const;
  // Nothing if the bytes are malformed.
  static std::optional<Bloom> Read(ByteReader& reader);

  void Add(std::span<const KeyHash> hashes);

  // Starts loading the line that `MayContain` reads first.
  void Prefetch(KeyHash hash) const { __builtin_prefetch(Line(FirstDraw(hash))); }

  bool MayContain(KeyHash hash) const { return MayContain(hash, probe_kind_); }

  // Every kind gives the same answer. The processor must have the one asked for.
  bool MayContain(KeyHash hash, ProbeKind kind) const {
    return kind == ProbeKind::kAvx2 ? ProbeAvx2(hash) : ProbePortable(hash);
  }

  // The same, to be inlined into a caller that has chosen a `Probe` from
  // "util/filter/bloom_probe.h".
  template <typename Probe>
  bool MayContainBy(KeyHash hash) const {
    uint64_t draw = FirstDraw(hash);
    if (Probe::Misses(Line(draw), draw, first_probes_) != 0) [[likely]]
      return false;
    for (int line = 1; line < shape_.lines_per_key; ++line) {
      draw = NextDraw(draw);
      if (Probe::Misses(Line(draw), draw, ProbeMask(line)) != 0) return false;
    }
    return true;
  }

  const BloomShape& shape() const { return shape_; }
  uint64_t seed() const { return seed_; }
  std::string_view bits() const { return {bits_.data(), bits_.size()}; }

  // The share of absent keys that these very bits let through. Reads them all.
  double ExpectedRate() const;

 private:
  friend struct PortableProbe;
  friend struct Avx2Probe;

  // Each line of a key comes from one 64-bit draw: the high half picks the line, and the low half,
  // times one of these, a bit in it. They are the fractions of the first primes' roots, made odd.
  static constexpr uint32_t kMultipliers[BloomShape::kMaxProbesPerLine] = {
      0x6a09e667, 0xbb67ae85, 0x3c6ef373, 0xa54ff53b,
      0x510e527f, 0x9b05688d, 0x1f83d9ab, 0x5be0cd19};

  static uint32_t BitInLine(uint64_t draw, int probe) {
    return static_cast<uint32_t>(draw) * kMultipliers[probe] >> 23;
  }
  uint64_t FirstDraw(KeyHash hash) const { return internal::FirstDraw(hash, seed_); }
  char* Line(uint64_t draw) const {
    return bits_.data() + Pick(draw, shape_.line_count) * kCacheLineBytes;
  }
  int ProbesInLine(int line) const { return even_probes_ + (line < spare_probes_ ? 1 : 0); }

  uint32_t ProbeMask(int line) const { return (1U << ProbesInLine(line)) - 1; }

  bool ProbePortable(KeyHash hash) const;
  bool ProbeAvx2(KeyHash hash) const;

  AlignedBuffer bits_;
  uint64_t seed_;
  BloomShape shape_;
  uint8_t even_probes_;
  uint8_t spare_probes_;
  uint32_t first_probes_ = ProbeMask(0);
  ProbeKind probe_kind_ = FastestProbeKind();
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_BLOOM_H_
