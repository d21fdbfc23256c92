// A table of short fingerprints, from which keys can be removed: 12.5 bits a key at 0.1%, where a
// Bloom filter takes 14.7. It holds its rate at any load, and refuses keys once it is full, which
// is a little past its capacity.

#ifndef SIFTDB_FILTER_CUCKOO_FILTER_H_
#define SIFTDB_FILTER_CUCKOO_FILTER_H_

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
class Cuckoo;
}

class SIFTDB_EXPORT CuckooFilter final : public Filter {
 public:
  static constexpr std::string_view kKind = "cuckoo";

  static absl::StatusOr<CuckooFilter> Create(uint64_t capacity, double rate, uint64_t seed = 0);
  // The `size_bytes` that `Create` would give.
  static absl::StatusOr<size_t> BytesFor(uint64_t capacity, double rate);
  static absl::StatusOr<CuckooFilter> Load(std::string_view bytes);

  CuckooFilter(CuckooFilter&&) noexcept;
  CuckooFilter& operator=(CuckooFilter&&) noexcept;
  ~CuckooFilter() override;

  // Each `Add` of a key takes a slot, and one `Remove` to undo. `ResourceExhausted` if the filter
  // is full or has eight copies of the key; it is then exactly as it was.
  absl::Status Add(FilterKey key);
  // Adds only a key that is certainly new, and then returns true. Not for keys that will be
  // removed: a false positive gets no slot of its own.
  absl::StatusOr<bool> AddIfAbsent(FilterKey key);

  // Only for a key that was added. Most others are noticed: the result is false and nothing
  // changes. But removing a false positive takes the slot of another key, which is then denied.
  bool Remove(FilterKey key);

  // At least the number of times that the key was added and not removed.
  int Count(FilterKey key) const;

  // The share of slots in use.
  double load_factor() const;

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
  CuckooFilter(internal::Cuckoo cuckoo, uint64_t capacity);

  std::unique_ptr<internal::Cuckoo> cuckoo_;
  uint64_t capacity_;
};

}  // namespace siftdb

#endif  // SIFTDB_FILTER_CUCKOO_FILTER_H_
