// A `Bloom` with a four-bit counter in place of each bit. A full counter has lost count, so it is
// never lowered again. For one thread, or any number that only read.

#ifndef SIFTDB_UTIL_FILTER_COUNTING_BLOOM_H_
#define SIFTDB_UTIL_FILTER_COUNTING_BLOOM_H_

#include <cstdint>
#include <optional>
#include <string>

#include "util/filter/bloom.h"
#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

class CountingBloom {
 public:
  static constexpr int kCounterBits = 4;
  static constexpr int kFull = (1 << kCounterBits) - 1;

  static size_t BytesFor(BloomShape shape) { return shape.size_bytes() * kCounterBits; }

  // Empty. `shape` must be valid.
  CountingBloom(BloomShape shape, uint64_t seed) : CountingBloom(shape, seed, {}) {}

  //   | shape | seed u64 | counters, the even one in the low half of a byte |
  void AppendTo(std::string& out) const;
  // Nothing if the bytes are malformed.
  static std::optional<CountingBloom> Read(ByteReader& reader);

  // These two return whether the filter let the key through before the call. If it did not,
  // `Remove` changes nothing.
  bool Add(KeyHash hash);
  bool Remove(KeyHash hash);
  void Clear();

  void Prefetch(KeyHash hash) const;
  // The least of the key's counters.
  int Count(KeyHash hash) const;
  bool MayContain(KeyHash hash) const { return Count(hash) > 0; }

  // With a bit for each counter that is not zero.
  Bloom ToBloom() const;

  uint64_t seed() const { return seed_; }
  size_t size_bytes() const { return counters_.size(); }

 private:
  CountingBloom(BloomShape shape, uint64_t seed, std::string_view counters);

  uint8_t& ByteOf(uint64_t counter) const {
    return reinterpret_cast<uint8_t*>(counters_.data())[counter / 2];
  }
  static int ShiftOf(uint64_t counter) { return static_cast<int>(counter % 2) * kCounterBits; }
  int ValueOf(uint64_t counter) const { return ByteOf(counter) >> ShiftOf(counter) & kFull; }

  AlignedBuffer counters_;
  uint64_t seed_;
  BloomShape shape_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_COUNTING_BLOOM_H_
