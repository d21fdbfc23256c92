// The table of a cuckoo filter: buckets of four fingerprints, packed without gaps.
//
// The order within a bucket means nothing, so it is kept sorted. The top four bits of its
// fingerprints are then one of only 3,876 lists, whose number takes 12 bits in place of 16:
//
//   | number of the list, 12 bits | the rest of each fingerprint, 4 x (width - 4) bits |
//
// That bit a key is what keeps the filter smaller than a Bloom filter at every rate from 0.1% down.

#ifndef SIFTDB_UTIL_FILTER_CUCKOO_BUCKETS_H_
#define SIFTDB_UTIL_FILTER_CUCKOO_BUCKETS_H_

#include <array>
#include <cstdint>
#include <string_view>

#include "util/memory/aligned_buffer.h"

namespace siftdb::internal {

enum class Fingerprint : uint64_t { kNone = 0 };

struct CuckooShape {
  static constexpr int kBucketSlots = 4;
  // With fewer bits, a key has too few choices of its second bucket for a large table to fill.
  static constexpr int kMinFingerprintBits = 7;
  static constexpr int kMaxFingerprintBits = 40;

  uint32_t bucket_count = 0;  // even
  uint8_t fingerprint_bits = 0;

  // Takes `key_count` keys, and meets `rate` even with every slot in use.
  static CuckooShape For(uint64_t key_count, double rate);

  bool valid() const {
    return bucket_count > 0 && bucket_count % 2 == 0 && fingerprint_bits >= kMinFingerprintBits &&
           fingerprint_bits <= kMaxFingerprintBits;
  }
  uint64_t fingerprint_count() const { return (uint64_t{1} << fingerprint_bits) - 1; }
  uint64_t slot_count() const { return uint64_t{bucket_count} * kBucketSlots; }
  uint64_t bucket_bits() const { return kBucketSlots * (fingerprint_bits - uint64_t{1}); }
  size_t size_bytes() const { return bucket_count * bucket_bits() / 8; }
};

class CuckooBuckets {
 public:
  using Bucket = std::array<Fingerprint, CuckooShape::kBucketSlots>;

  // From the `bytes()` of a table of this shape, or empty from none. Any bytes are some table.
  CuckooBuckets(CuckooShape shape, std::string_view bytes);

  void Prefetch(uint32_t index) const;
  Bucket Get(uint32_t index) const;
  int Count(uint32_t index, Fingerprint fingerprint) const;
  void Set(uint32_t index, Bucket bucket);
  void Clear();

  const CuckooShape& shape() const { return shape_; }
  std::string_view bytes() const { return {bytes_.data(), shape_.size_bytes()}; }

 private:
  uint64_t LoadBits(uint64_t first, int count) const;
  void StoreBits(uint64_t first, int count, uint64_t value);

  CuckooShape shape_;
  AlignedBuffer bytes_;  // padded, so that a whole word can be read at any field
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_CUCKOO_BUCKETS_H_
