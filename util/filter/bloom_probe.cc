// The probes, one for each kind of processor. The vector one is compiled for AVX2 by attribute and
// chosen at run time, so one binary runs everywhere.

#include "util/filter/bloom.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace siftdb::internal {

std::string_view Name(ProbeKind kind) { return kind == ProbeKind::kAvx2 ? "avx2" : "portable"; }

bool Bloom::ProbePortable(KeyHash hash) const {
  uint64_t draw = FirstDraw(hash);
  for (int line = 0; line < shape_.lines_per_key; ++line, draw = NextDraw(draw)) {
    const auto* const bytes = reinterpret_cast<const uint8_t*>(Line(draw));
    // One branch for a line: a branch for each bit would be a coin toss.
    unsigned all_set = 1;
    for (int probe = 0; probe < ProbesInLine(line); ++probe) {
      const uint32_t bit = BitInLine(draw, probe);
      all_set &= bytes[bit / 8] >> bit % 8;
    }
    if (all_set == 0) return false;
  }
  return true;
}

#if defined(__x86_64__)

ProbeKind FastestProbeKind() {
  __builtin_cpu_init();  // a static constructor may get here before the runtime has done so
  return __builtin_cpu_supports("avx2") ? ProbeKind::kAvx2 : ProbeKind::kPortable;
}

// A lane for each probe. Of a lane's product, the top four bits pick one of the line's sixteen
// 32-bit words and the next five a bit in it.
__attribute__((target("avx2"))) bool Bloom::ProbeAvx2(KeyHash hash) const {
  const __m256i multipliers = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(kMultipliers));
  uint64_t draw = FirstDraw(hash);
  for (int line = 0; line < shape_.lines_per_key; ++line, draw = NextDraw(draw)) {
    const auto* const halves = reinterpret_cast<const float*>(Line(draw));
    const __m256i products =
        _mm256_mullo_epi32(_mm256_set1_epi32(static_cast<int>(draw)), multipliers);
    const __m256i word_numbers = _mm256_srli_epi32(products, 28);
    const __m256 words =
        _mm256_blendv_ps(_mm256_permutevar8x32_ps(_mm256_load_ps(halves), word_numbers),
                         _mm256_permutevar8x32_ps(_mm256_load_ps(halves + 8), word_numbers),
                         _mm256_castsi256_ps(products));
    // Shifting left by 31 minus the bit's number brings it to the sign.
    const __m256i shifts =
        _mm256_andnot_si256(_mm256_srli_epi32(products, 23), _mm256_set1_epi32(31));
    const int set = _mm256_movemask_ps(
        _mm256_castsi256_ps(_mm256_sllv_epi32(_mm256_castps_si256(words), shifts)));
    const int wanted = (1 << ProbesInLine(line)) - 1;
    if ((set & wanted) != wanted) [[likely]]
      return false;
  }
  return true;
}

#else

ProbeKind FastestProbeKind() { return ProbeKind::kPortable; }

bool Bloom::ProbeAvx2(KeyHash hash) const { return ProbePortable(hash); }

#endif

}  // namespace siftdb::internal
