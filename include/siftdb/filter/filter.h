// What every filter can do.
//
// A filter never denies a key that it holds. Its `rate` is the share of other keys that it lets
// through when filled to its `capacity`. Filters with different seeds are fooled by different keys.
//
// Filters are values that move but do not copy; one that was moved from can only be assigned to or
// destroyed. As with a standard container, any number of threads may make const calls while no
// thread makes another kind. `BloomFilter` allows more.

#ifndef SIFTDB_FILTER_FILTER_H_
#define SIFTDB_FILTER_FILTER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "siftdb/export.h"
#include "siftdb/filter/keys.h"

namespace siftdb {

class SIFTDB_EXPORT Filter {
 public:
  // Asking for a filter outside these limits is `InvalidArgument`.
  static constexpr uint64_t kMaxKeys = uint64_t{1} << 32;  // and at least 1
  static constexpr double kMinRate = 1e-9;                 // and under 1
  static constexpr uint64_t kMaxBytes = uint64_t{8} << 30;

  // A filter of any kind from what `Save` returned. `DataLoss` if the bytes are damaged or are no
  // filter, and `Unimplemented` if they need a newer siftdb. Each kind has a `Load` of its own too,
  // for which another kind is `InvalidArgument`.
  static absl::StatusOr<std::unique_ptr<Filter>> Load(std::string_view bytes);

  virtual ~Filter() = default;

  // False means certainly absent.
  virtual bool MayContain(FilterKey key) const = 0;
  // The answer for each key. Several times faster on a large filter, as the reads overlap.
  virtual std::vector<bool> MayContainBatch(FilterKeys keys) const = 0;

  // These two may read the whole filter.
  virtual uint64_t EstimatedCount() const = 0;
  // The share of absent keys that the filter lets through as it is now.
  virtual double ExpectedRate() const = 0;

  // "bloom", "counting", "cuckoo", "scalable" or "ribbon".
  virtual std::string_view kind() const = 0;
  // How many keys it has room for at the rate that it was made with.
  virtual uint64_t capacity() const = 0;
  virtual size_t size_bytes() const = 0;
  virtual uint64_t seed() const = 0;

  // Versioned, checksummed, and the same on every machine. docs/filter-formats.md has the layout.
  virtual std::string Save() const = 0;

 private:
  // No other class derives from this one, so that later versions can add calls to it.
  friend class BloomFilter;
  friend class CountingBloomFilter;
  friend class CuckooFilter;
  friend class RibbonFilter;
  friend class ScalableBloomFilter;

  Filter() = default;
  Filter(Filter&&) = default;
  Filter& operator=(Filter&&) = default;
};

}  // namespace siftdb

#endif  // SIFTDB_FILTER_FILTER_H_
