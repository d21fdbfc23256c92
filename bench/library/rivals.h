// The Bloom filters that ours are timed against, behind the same two calls.

#ifndef SIFTDB_BENCH_LIBRARY_RIVALS_H_
#define SIFTDB_BENCH_LIBRARY_RIVALS_H_

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

#include "bench/support/check.h"
#include "util/base/hash.h"
#include "util/memory/aligned_buffer.h"

#ifdef SIFTDB_HAVE_LIBBLOOM
#include <bloom.h>
#endif

namespace siftdb::bench {

// Probes h1 + i * h2, as in the textbook, with every advantage that does not change the design: our
// hash and our huge pages, no division, a stop at the first clear bit, and all of it inlined.
class TextbookBloom {
 public:
  TextbookBloom(uint64_t capacity, double rate)
      : probes_(static_cast<int>(std::round(-std::log2(rate)))),
        bytes_(static_cast<size_t>(
            static_cast<double>(capacity) * -std::log2(rate) / std::numbers::ln2 / 8 + 1)) {
    std::ranges::fill(bytes_.span(), 0);
  }

  void Add(std::string_view key) {
    AllBits(key, [](char& byte, int mask) {
      byte = static_cast<char>(byte | mask);
      return true;
    });
  }
  bool MayContain(std::string_view key) const {
    return AllBits(key, [](char byte, int mask) { return (byte & mask) != 0; });
  }
  size_t size_bytes() const { return bytes_.size(); }

 private:
  template <typename Test>
  bool AllBits(std::string_view key, Test test) const {
    const auto h1 = static_cast<uint64_t>(internal::HashKey(key));
    const uint64_t h2 = std::rotl(h1, 32);
    for (int i = 0; i < probes_; ++i) {
      const uint64_t bit = static_cast<unsigned __int128>(h1 + i * h2) * (8 * size_bytes()) >> 64;
      if (!test(bytes_.data()[bit / 8], 1 << bit % 8)) return false;
    }
    return true;
  }

  int probes_;
  internal::AlignedBuffer bytes_;
};

#ifdef SIFTDB_HAVE_LIBBLOOM

class Libbloom {
 public:
  Libbloom(uint64_t capacity, double rate) {
    if (bloom_init(&filter_, static_cast<int>(capacity), rate) != 0) Fail("bloom_init failed");
  }
  Libbloom(const Libbloom&) = delete;
  Libbloom& operator=(const Libbloom&) = delete;
  ~Libbloom() { bloom_free(&filter_); }

  void Add(std::string_view key) { bloom_add(&filter_, key.data(), static_cast<int>(key.size())); }
  bool MayContain(std::string_view key) {
    return bloom_check(&filter_, key.data(), static_cast<int>(key.size())) == 1;
  }
  size_t size_bytes() const { return filter_.bytes; }

 private:
  bloom filter_ = {};
};

#endif

}  // namespace siftdb::bench

#endif  // SIFTDB_BENCH_LIBRARY_RIVALS_H_
