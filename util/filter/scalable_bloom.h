// A Bloom filter that grows by layers (Almeida, Baquero, Preguiça and Hutchison, 2007). Each has
// twice the capacity of the one before and nine tenths of its rate. The first has a tenth of the
// whole rate, so their sum never reaches it. For one thread, or any number that only read.

#ifndef SIFTDB_UTIL_FILTER_SCALABLE_BLOOM_H_
#define SIFTDB_UTIL_FILTER_SCALABLE_BLOOM_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "util/filter/bloom.h"

namespace siftdb::internal {

class ScalableBloom {
 public:
  static BloomShape LayerShape(uint64_t first_capacity, double rate, int layer);

  // One empty layer.
  ScalableBloom(uint64_t first_capacity, double rate, uint64_t seed);

  //   | first capacity u64 | rate f64 | key count u64 | layer count u8 | each layer's `Bloom` |
  void AppendTo(std::string& out) const;
  // Nothing if the bytes are malformed.
  static std::optional<ScalableBloom> Read(ByteReader& reader);

  // For a key that the filter does not let through, while it is not `full`.
  void Add(KeyHash hash);
  void AddLayer();
  void Clear();

  void Prefetch(KeyHash hash) const;
  bool MayContain(KeyHash hash) const;

  bool full() const { return key_count_ == capacity(); }
  uint64_t key_count() const { return key_count_; }
  uint64_t capacity() const { return (first_capacity_ << layer_count()) - first_capacity_; }
  uint64_t next_capacity() const { return 2 * capacity() + first_capacity_; }
  BloomShape next_shape() const { return LayerShape(first_capacity_, rate_, layer_count()); }
  int layer_count() const { return static_cast<int>(layers_.size()); }
  uint64_t seed() const { return layers_.front().seed(); }
  size_t size_bytes() const;

  // The share of absent keys that these very bits let through. Reads them all.
  double ExpectedRate() const;

 private:
  ScalableBloom() = default;

  uint64_t first_capacity_ = 0;
  double rate_ = 0;
  uint64_t key_count_ = 0;
  std::vector<Bloom> layers_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_SCALABLE_BLOOM_H_
