// The filter of the store's young tables: 9.7 bits a key at 1%, and 4.9 more for each further
// tenth. An absent key costs about one cache line. Past its capacity it goes on working at a rising
// rate.
//
// `Add`, `AddBatch`, `MayContain` and `MayContainBatch` may all be called from any threads at once,
// and take no lock.

#ifndef SIFTDB_FILTER_BLOOM_FILTER_H_
#define SIFTDB_FILTER_BLOOM_FILTER_H_

#include <concepts>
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
class Bloom;
}

class SIFTDB_EXPORT BloomFilter final : public Filter {
 public:
  static constexpr std::string_view kKind = "bloom";

  static absl::StatusOr<BloomFilter> Create(uint64_t capacity, double rate, uint64_t seed = 0);
  // `bits_per_key` is over 0 and at most 64.
  static absl::StatusOr<BloomFilter> CreateWithBitsPerKey(uint64_t capacity, double bits_per_key,
                                                          uint64_t seed = 0);
  // The `size_bytes` that `Create` would give.
  static absl::StatusOr<size_t> BytesFor(uint64_t capacity, double rate);
  static absl::StatusOr<BloomFilter> Load(std::string_view bytes);

  BloomFilter(BloomFilter&&) noexcept;
  BloomFilter& operator=(BloomFilter&&) noexcept;
  ~BloomFilter() override;

  // True if the key was certainly new; false if it was added before or is a false positive. Threads
  // that add the same new key at the same moment may each get true.
  bool Add(FilterKey key);
  // Returns how many were certainly new.
  size_t AddBatch(FilterKeys keys);
  // `Add` for a filter that no other thread is using. Faster, as it needs no atomic writes.
  bool AddExclusive(FilterKey key);

  // True of filters that were created with the same arguments.
  bool IsCompatible(const BloomFilter& other) const;
  // Adds every key of `other`. `InvalidArgument`, and no change, unless it is compatible.
  absl::Status Merge(const BloomFilter& other);

  void Clear();

  // The same as the next, but hashes and probes in one call.
  template <std::convertible_to<std::string_view> Text>
  bool MayContain(const Text& key) const {
    return MayContainText(key);
  }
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
  friend class CountingBloomFilter;

  BloomFilter(internal::Bloom bloom, uint64_t capacity);

  bool MayContainText(std::string_view key) const;

  std::unique_ptr<internal::Bloom> bloom_;
  uint64_t capacity_;
};

}  // namespace siftdb

#endif  // SIFTDB_FILTER_BLOOM_FILTER_H_
