// Picks a few of a table's keys, each with a chance in proportion to its bytes. For one thread at
// a time.
//
// It is priority sampling: a key's priority is its size over a random fraction, the highest are
// kept, and the best one left out sets the least that a kept one stands for. So the weights of the
// samples with any property add up to an unbiased estimate of the bytes of all keys with it.

#ifndef SIFTDB_TABLE_BUILD_KEY_SAMPLER_H_
#define SIFTDB_TABLE_BUILD_KEY_SAMPLER_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "table/format/properties.h"
#include "util/base/coding.h"

namespace siftdb::internal {

class KeySampler {
 public:
  // `key.weight_bytes` is its own size.
  void Add(const KeySample& key) {
    total_bytes_ += key.weight_bytes;
    // The hash is the random fraction. Its top bits are left to the filters.
    const auto fraction = static_cast<double>((Raw(key.hash) >> 8 & 0xffffffff) + 1) * 0x1p-32;
    const auto size = static_cast<double>(key.weight_bytes);
    if (size > threshold_ * fraction) [[unlikely]]
      Keep(size / fraction, key);
  }

  // Fewer for a small table, to keep them a trifle of it.
  std::vector<KeySample> Finish();

 private:
  void Keep(double priority, const KeySample& key);
  void ShrinkTo(size_t count);

  std::multimap<double, KeySample> kept_;
  double threshold_ = 0;
  uint64_t total_bytes_ = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_TABLE_BUILD_KEY_SAMPLER_H_
