// A Bloom filter whose probes are grouped by cache line.
//
// With all of a key's probes in one line, lines that draw more keys than the average raise the
// false-positive rate well over the formula's (0.97% against 0.82% at 10 bits a key). So the probes
// are split over a few lines, and a line is read only if the one before it passes. That nearly
// meets the formula (0.84%), and an absent key still costs about one line.
//
// Any number of threads may query a filter and call `AddShared` at once. Every other change needs
// it to itself.

#ifndef SIFTDB_UTIL_FILTER_BLOOM_H_
#define SIFTDB_UTIL_FILTER_BLOOM_H_

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "util/base/coding.h"
#include "util/base/hash.h"
#include "util/base/prefetch.h"
#include "util/filter/bloom_shape.h"
#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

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
  // These two are true unless the filter let the key through already.
  bool Add(KeyHash hash);
  bool AddShared(KeyHash hash);
  // `other` must have the same shape and seed.
  void Merge(const Bloom& other);
  void Clear();

  // Starts loading the line that `MayContain` reads first.
  void Prefetch(KeyHash hash) const { PrefetchLine(Line(FirstDraw(hash))); }
  void PrefetchSecondLine(KeyHash hash) const {
    if (shape_.lines_per_key > 1) PrefetchLine(Line(NextDraw(FirstDraw(hash))));
  }
  // Two are all that a key has at the usual rates.
  void PrefetchTwoLines(KeyHash hash) const {
    Prefetch(hash);
    PrefetchSecondLine(hash);
  }

  bool MayContain(KeyHash hash) const { return MayContain(hash, probe_kind_); }

  // Every kind gives the same answer. The processor must have the one asked for.
  bool MayContain(KeyHash hash, ProbeKind kind) const {
    return kind == ProbeKind::kAvx2 ? ProbeAvx2(hash) : ProbePortable(hash);
  }

  // The same, to be inlined into a caller that has chosen a `Probe` from
  // "util/filter/bloom_probe.h".
  template <typename Probe>
  bool MayContainBy(KeyHash hash) const {
    if (!FirstLinePasses<Probe>(hash)) [[likely]]
      return false;
    return LaterLinesPass<Probe>(hash);
  }
  // Its two steps.
  template <typename Probe>
  bool FirstLinePasses(KeyHash hash) const {
    return first_line().Passes<Probe>(hash);
  }
  template <typename Probe>
  bool LaterLinesPass(KeyHash hash) const {
    uint64_t draw = FirstDraw(hash);
    for (int line = 1; line < shape_.lines_per_key; ++line) {
      draw = NextDraw(draw);
      if (Probe::Misses(Line(draw), draw, ProbeMask(line)) != 0) return false;
    }
    return true;
  }

  // What `FirstLinePasses` reads, as plain fields that a hot path can copy. Valid while the filter
  // lives.
  struct FirstLine {
    const char* bits;
    uint64_t seed;
    uint32_t line_count;
    uint32_t probes;

    void Prefetch(KeyHash hash) const { PrefetchLine(Line(internal::FirstDraw(hash, seed))); }
    template <typename Probe>
    bool Passes(KeyHash hash) const {
      const uint64_t draw = internal::FirstDraw(hash, seed);
      return Probe::Misses(Line(draw), draw, probes) == 0;
    }
    const char* Line(uint64_t draw) const {
      return bits + Pick(draw, line_count) * kCacheLineBytes;
    }
  };
  FirstLine first_line() const { return {bits_.data(), seed_, shape_.line_count, first_probes_}; }

  ProbeKind probe_kind() const { return probe_kind_; }
  const BloomShape& shape() const { return shape_; }
  uint64_t seed() const { return seed_; }
  std::string_view bits() const { return {bits_.data(), bits_.size()}; }
  size_t size_bytes() const { return bits_.size(); }

  // These two read every bit.
  double EstimatedCount() const;
  // The share of absent keys that these very bits let through.
  double ExpectedRate() const;

 private:
  uint64_t FirstDraw(KeyHash hash) const { return internal::FirstDraw(hash, seed_); }
  char* Line(uint64_t draw) const {
    return bits_.data() + Pick(draw, shape_.line_count) * kCacheLineBytes;
  }
  int ProbesInLine(int line) const { return even_probes_ + (line < spare_probes_ ? 1 : 0); }

  uint32_t ProbeMask(int line) const { return (1U << ProbesInLine(line)) - 1; }

  bool ProbePortable(KeyHash hash) const;
  bool ProbeAvx2(KeyHash hash) const;

  // How many lines have each number of bits set.
  std::array<uint64_t, BloomShape::kLineBits + 1> CountLinesByFill() const;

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
