// `leveldb::NewBloomFilterPolicy`. A database takes only its bits per key, but programs also call
// it themselves, or wrap it. They pass the filter's bytes with each key, so this is a plain Bloom
// filter that is probed where it lies; loading one of the library's would read all of it each time.

#include <leveldb/filter_policy.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <string>

#include "absl/numeric/int128.h"
#include "bindings/leveldb/sizes.h"
#include "bindings/leveldb/status.h"
#include "siftdb/filter.h"
#include "siftdb/limits.h"

namespace siftdb::drop_in {
namespace {

// The bit for each of a key's probes in turn.
class Probes {
 public:
  Probes(const leveldb::Slice& key, size_t filter_bytes)
      : state_(FilterKey(ToView(key)).hash()), bit_count_(8 * filter_bytes) {}

  size_t Next() {
    state_ = state_ * 0x9e3779b97f4a7c15 + 1;
    return absl::Uint128High64(absl::uint128(state_) * bit_count_);
  }

 private:
  uint64_t state_;
  const size_t bit_count_;
};

// A filter is its bits, and then a byte with the number of probes.
class BloomPolicy final : public leveldb::FilterPolicy {
 public:
  explicit BloomPolicy(int bits_per_key)
      : bits_per_key_(static_cast<FilterPolicy*>(this),
                      std::clamp(bits_per_key, 1, static_cast<int>(kMaxFilterBitsPerKey))) {}

  // Not the name of LevelDB's policy, since neither can read the other's filters.
  const char* Name() const override { return "siftdb.BloomFilter"; }

  void CreateFilter(const leveldb::Slice* keys, int n, std::string* dst) const override {
    const size_t bits_per_key = bits_per_key_.get();
    const auto probe_count =
        static_cast<char>(std::lround(static_cast<double>(bits_per_key) * std::numbers::ln2));
    const size_t start = dst->size();
    const size_t size_bytes = std::max(n, 0) * bits_per_key / 8 + 8;
    dst->append(size_bytes, '\0').push_back(probe_count);
    auto* const bits = reinterpret_cast<uint8_t*>(dst->data() + start);
    for (int i = 0; i < n; ++i) {
      Probes probes(keys[i], size_bytes);
      for (char left = probe_count; left > 0; --left) {
        const size_t bit = probes.Next();
        bits[bit / 8] |= 1 << bit % 8;
      }
    }
  }

  bool KeyMayMatch(const leveldb::Slice& key, const leveldb::Slice& filter) const override {
    if (filter.size() < 2) return true;
    Probes probes(key, filter.size() - 1);
    for (char left = filter[filter.size() - 1]; left > 0; --left) {
      const size_t bit = probes.Next();
      if ((static_cast<uint8_t>(filter[bit / 8]) >> bit % 8 & 1) == 0) return false;
    }
    return true;
  }

 private:
  const StatedSize bits_per_key_;
};

}  // namespace
}  // namespace siftdb::drop_in

namespace leveldb {

FilterPolicy::~FilterPolicy() = default;

const FilterPolicy* NewBloomFilterPolicy(int bits_per_key) {
  return new siftdb::drop_in::BloomPolicy(bits_per_key);
}

}  // namespace leveldb
