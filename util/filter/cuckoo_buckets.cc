#include "util/filter/cuckoo_buckets.h"

#include <algorithm>
#include <cmath>

#include "util/base/coding.h"
#include "util/base/prefetch.h"

namespace siftdb::internal {
namespace {

constexpr int kHeadBits = 4;
constexpr int kListNumberBits = 12;

using Heads = std::array<uint8_t, CuckooShape::kBucketSlots>;

// The place of a sorted list among all such, by the combinatorial number system.
constexpr int ListNumber(int a, int b, int c, int d) {
  return a + b * (b + 1) / 2 + c * (c + 1) * (c + 2) / 6 + d * (d + 1) * (d + 2) * (d + 3) / 24;
}

constexpr auto kHeadLists = [] {
  std::array<Heads, 1 << kListNumberBits> lists = {};
  for (uint8_t d = 0; d < 1 << kHeadBits; ++d) {
    for (uint8_t c = 0; c <= d; ++c) {
      for (uint8_t b = 0; b <= c; ++b) {
        for (uint8_t a = 0; a <= b; ++a) lists[ListNumber(a, b, c, d)] = {a, b, c, d};
      }
    }
  }
  return lists;
}();
static_assert(ListNumber(15, 15, 15, 15) == 3875);

uint64_t LowBits(int count) { return (uint64_t{1} << count) - 1; }

}  // namespace

CuckooShape CuckooShape::For(uint64_t key_count, double rate) {
  // A large table fills to over 97%. How far a small one does varies more.
  const auto keys = static_cast<double>(key_count);
  const double slots = keys / 0.96 + 2 * std::sqrt(keys) + 16;
  CuckooShape shape = {
      .bucket_count = 2 * static_cast<uint32_t>(std::ceil(slots / (2 * kBucketSlots))),
      .fingerprint_bits = kMinFingerprintBits};
  // An absent key is compared with the fingerprints of two buckets.
  while (shape.fingerprint_bits < kMaxFingerprintBits &&
         static_cast<double>(shape.fingerprint_count()) * rate < 2 * kBucketSlots) {
    ++shape.fingerprint_bits;
  }
  return shape;
}

CuckooBuckets::CuckooBuckets(CuckooShape shape, std::string_view bytes)
    : shape_(shape), bytes_(AlignedBuffer::Filled(shape.size_bytes() + sizeof(uint64_t), bytes)) {}

void CuckooBuckets::Prefetch(uint32_t index) const {
  PrefetchLine(bytes_.data() + index * shape_.bucket_bits() / 8);
  PrefetchLine(bytes_.data() + (index + 1) * shape_.bucket_bits() / 8 + sizeof(uint64_t) - 1);
}

CuckooBuckets::Bucket CuckooBuckets::Get(uint32_t index) const {
  const int tail_bits = shape_.fingerprint_bits - kHeadBits;
  const uint64_t first = index * shape_.bucket_bits();
  const Heads& heads = kHeadLists[LoadBits(first, kListNumberBits)];
  Bucket bucket;
  for (size_t slot = 0; slot < bucket.size(); ++slot) {
    const uint64_t tail = LoadBits(first + kListNumberBits + slot * tail_bits, tail_bits);
    bucket[slot] = Fingerprint{uint64_t{heads[slot]} << tail_bits | tail};
  }
  return bucket;
}

[[gnu::flatten]] int CuckooBuckets::Count(uint32_t index, Fingerprint fingerprint) const {
  return static_cast<int>(std::ranges::count(Get(index), fingerprint));
}

void CuckooBuckets::Set(uint32_t index, Bucket bucket) {
  std::ranges::sort(bucket);
  const int tail_bits = shape_.fingerprint_bits - kHeadBits;
  const uint64_t first = index * shape_.bucket_bits();
  const auto head = [&](int slot) { return static_cast<int>(Raw(bucket[slot]) >> tail_bits); };
  StoreBits(first, kListNumberBits, ListNumber(head(0), head(1), head(2), head(3)));
  for (size_t slot = 0; slot < bucket.size(); ++slot) {
    StoreBits(first + kListNumberBits + slot * tail_bits, tail_bits, Raw(bucket[slot]));
  }
}

void CuckooBuckets::Clear() { std::ranges::fill(bytes_.span(), 0); }

uint64_t CuckooBuckets::LoadBits(uint64_t first, int count) const {
  return LoadFixed<uint64_t>(bytes_.data() + first / 8) >> first % 8 & LowBits(count);
}

void CuckooBuckets::StoreBits(uint64_t first, int count, uint64_t value) {
  char* const word = bytes_.data() + first / 8;
  const uint64_t mask = LowBits(count) << first % 8;
  StoreFixed(word, (LoadFixed<uint64_t>(word) & ~mask) | (value << first % 8 & mask));
}

}  // namespace siftdb::internal
