// A Bloom filter with a four-bit counter in place of each bit, so that keys can be removed. It
// takes four times the memory. Unlike a `CuckooFilter` it never refuses a key.
//
// A counter that reaches 15 stays there for good. That can leave a false positive behind, but never
// causes a false negative.

#ifndef SIFTDB_FILTER_COUNTING_BLOOM_FILTER_H_
#define SIFTDB_FILTER_COUNTING_BLOOM_FILTER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "siftdb/export.h"
#include "siftdb/filter/bloom_filter.h"
#include "siftdb/filter/filter.h"

namespace siftdb {

namespace internal {
class CountingBloom;
}

class SIFTDB_EXPORT CountingBloomFilter final : public Filter {
 public:
  static constexpr std::string_view kKind = "counting";

  static absl::StatusOr<CountingBloomFilter> Create(uint64_t capacity, double rate,
                                                    uint64_t seed = 0);
  // The `size_bytes` that `Create` would give.
  static absl::StatusOr<size_t> BytesFor(uint64_t capacity, double rate);
  static absl::StatusOr<CountingBloomFilter> Load(std::string_view bytes);

  CountingBloomFilter(CountingBloomFilter&&) noexcept;
  CountingBloomFilter& operator=(CountingBloomFilter&&) noexcept;
  ~CountingBloomFilter() override;

  // Each `Add` of a key takes one `Remove` to undo. True if the key was certainly new.
  bool Add(FilterKey key);
  // Returns how many were certainly new.
  size_t AddBatch(FilterKeys keys);

  // Only for a key that was added. Most others are noticed: the result is false and nothing
  // changes. But removing a false positive takes from the counts of other keys, which may then be
  // denied.
  bool Remove(FilterKey key);

  // At least the number of times that the key was added and not removed, or else 15.
  int Count(FilterKey key) const;

  // The same answers in a quarter of the memory. Compatible with a `BloomFilter` created with the
  // same arguments.
  BloomFilter ToBloomFilter() const;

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
  CountingBloomFilter(internal::CountingBloom counters, uint64_t capacity);

  std::unique_ptr<internal::CountingBloom> counters_;
  uint64_t capacity_;
};

}  // namespace siftdb

#endif  // SIFTDB_FILTER_COUNTING_BLOOM_FILTER_H_
