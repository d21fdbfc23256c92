// The test of one line, for each kind of processor. Both read the same bits.
//
// The vector one is compiled for AVX2 by attribute, so one binary runs everywhere. It is inlined
// only into callers marked `SIFTDB_AVX2`, which may run only where `FastestProbeKind` says so.
//
// Either may run beside `Bloom::AddShared`. C++ has no atomic vector load, but on x86 a plain one
// reads each byte whole, and each probe depends on one byte.

#ifndef SIFTDB_UTIL_FILTER_BLOOM_PROBE_H_
#define SIFTDB_UTIL_FILTER_BLOOM_PROBE_H_

#include "util/filter/bloom.h"

#if defined(__x86_64__)
#include <immintrin.h>
#define SIFTDB_AVX2 __attribute__((target("avx2,bmi,bmi2"), flatten))
#else
#define SIFTDB_AVX2
#endif

namespace siftdb::internal {

struct PortableProbe {
  // A bit for each of the probes in `wanted` that finds its bit of `line` clear.
  static unsigned Misses(const char* line, uint32_t draw, unsigned wanted) {
    unsigned set = 0;
    for (int probe = 0; wanted >> probe != 0; ++probe) {
      const uint32_t bit = BloomShape::BitInLine(draw, probe);
      const auto byte = static_cast<uint8_t>(__atomic_load_n(&line[bit / 8], __ATOMIC_RELAXED));
      set |= (byte >> bit % 8 & 1U) << probe;
    }
    return wanted & ~set;
  }
};

#if defined(__x86_64__)

struct Avx2Probe {
  // A lane for each probe. Of a lane's product, the top four bits pick one of the line's sixteen
  // 32-bit words and the next five a bit in it.
  SIFTDB_AVX2 static unsigned Misses(const char* line, uint32_t draw, unsigned wanted) {
    const auto* const halves = reinterpret_cast<const float*>(line);
    const __m256i products = _mm256_mullo_epi32(
        _mm256_set1_epi32(static_cast<int>(draw)),
        _mm256_loadu_si256(reinterpret_cast<const __m256i*>(BloomShape::kMultipliers)));
    const __m256i word_numbers = _mm256_srli_epi32(products, 28);
    const __m256 words =
        _mm256_blendv_ps(_mm256_permutevar8x32_ps(_mm256_load_ps(halves), word_numbers),
                         _mm256_permutevar8x32_ps(_mm256_load_ps(halves + 8), word_numbers),
                         _mm256_castsi256_ps(products));
    // Shifting left by 31 minus the bit's number brings it to the sign.
    const __m256i shifts =
        _mm256_andnot_si256(_mm256_srli_epi32(products, 23), _mm256_set1_epi32(31));
    return wanted & ~_mm256_movemask_ps(
                        _mm256_castsi256_ps(_mm256_sllv_epi32(_mm256_castps_si256(words), shifts)));
  }
};

#else

using Avx2Probe = PortableProbe;

#endif

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_BLOOM_PROBE_H_
