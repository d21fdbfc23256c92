// A Bloom filter for a number of keys that is not known in advance. When it is full it adds a layer
// of twice the capacity and a tighter rate, so that all layers together stay under the asked rate
// however far it grows. A query asks every layer, so a good first guess makes it faster and
// smaller.

#ifndef SIFTDB_FILTER_SCALABLE_BLOOM_FILTER_H_
#define SIFTDB_FILTER_SCALABLE_BLOOM_FILTER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "siftdb/export.h"
#include "siftdb/filter/filter.h"

namespace siftdb {

namespace internal {
class ScalableBloom;
}

class SIFTDB_EXPORT ScalableBloomFilter final : public Filter {
 public:
  static constexpr std::string_view kKind = "scalable";

  static absl::StatusOr<ScalableBloomFilter> Create(uint64_t first_capacity, double rate,
                                                    uint64_t seed = 0);
  // The `size_bytes` that `Create` would give.
  static absl::StatusOr<size_t> BytesFor(uint64_t first_capacity, double rate);
  static absl::StatusOr<ScalableBloomFilter> Load(std::string_view bytes);

  ScalableBloomFilter(ScalableBloomFilter&&) noexcept;
  ScalableBloomFilter& operator=(ScalableBloomFilter&&) noexcept;
  ~ScalableBloomFilter() override;

  // True if the key was certainly new; any other takes no room. `ResourceExhausted`, and no change,
  // if growing would pass `kMaxKeys` or `kMaxBytes`.
  absl::StatusOr<bool> Add(FilterKey key);
  // Returns how many were certainly new. After a failure, the keys before it stay added.
  absl::StatusOr<size_t> AddBatch(FilterKeys keys);

  int layer_count() const;

  // Back to one empty layer.
  void Clear();

  bool MayContain(FilterKey key) const override;
  std::vector<bool> MayContainBatch(FilterKeys keys) const override;
  uint64_t EstimatedCount() const override;
  double ExpectedRate() const override;
  std::string_view kind() const override { return kKind; }
  uint64_t capacity() const override;
  size_t size_bytes() const override;
  uint64_t seed() const override;
  std::string Save() const override;

 private:
  explicit ScalableBloomFilter(internal::ScalableBloom layers);

  std::unique_ptr<internal::ScalableBloom> layers_;
};

}  // namespace siftdb

#endif  // SIFTDB_FILTER_SCALABLE_BLOOM_FILTER_H_
