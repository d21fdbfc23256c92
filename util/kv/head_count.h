// Counting the heads of a `KeyIndex` that are below a wanted one, for each kind of processor. Both
// give the same counts.
//
// The vector one is compiled for AVX2 by attribute, and is inlined only into callers that are too.

#ifndef SIFTDB_UTIL_KV_HEAD_COUNT_H_
#define SIFTDB_UTIL_KV_HEAD_COUNT_H_

#include <bit>
#include <cstddef>
#include <cstdint>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "util/kv/key_index.h"

namespace siftdb::internal {

struct PortableHeadCount {
  static size_t OfFour(const KeyIndex::Head* heads, KeyIndex::Head wanted) {
    size_t below = 0;
    for (size_t i = 0; i < 4; ++i) below += heads[i] < wanted ? 1 : 0;
    return below;
  }

  // The last must not be below `wanted`.
  static size_t OfGroup(const KeyIndex::Head* heads, KeyIndex::Head wanted) {
    return KeyIndex::CountInGroup(heads, wanted);
  }
};

#ifdef __x86_64__

struct Avx2HeadCount {
  [[gnu::target("avx2")]] static size_t OfFour(const KeyIndex::Head* heads, KeyIndex::Head wanted) {
    return std::popcount<unsigned>(_mm256_movemask_pd(_mm256_castsi256_pd(Below(heads, wanted))));
  }

  [[gnu::target("avx2")]] static size_t OfGroup(const KeyIndex::Head* heads,
                                                KeyIndex::Head wanted) {
    static_assert(KeyIndex::kGroupSize == 16);
    // Packing shuffles the answers, which does not change their count, and leaves two bytes of
    // each.
    const __m256i answers =
        _mm256_packs_epi16(_mm256_packs_epi32(Below(heads, wanted), Below(heads + 4, wanted)),
                           _mm256_packs_epi32(Below(heads + 8, wanted), Below(heads + 12, wanted)));
    return std::popcount<unsigned>(_mm256_movemask_epi8(answers)) / 2U;
  }

 private:
  [[gnu::target("avx2")]] static __m256i Below(const KeyIndex::Head* heads, KeyIndex::Head wanted) {
    return _mm256_cmpgt_epi64(_mm256_set1_epi64x(wanted),
                              _mm256_loadu_si256(reinterpret_cast<const __m256i*>(heads)));
  }
};

#else

using Avx2HeadCount = PortableHeadCount;

#endif

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_KV_HEAD_COUNT_H_
