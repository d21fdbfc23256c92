// The smallest filter: 6.9 bits a key at 1%, and 3.4 more for each further tenth, which is within
// 5% of what any filter needs. It is built once from all of its keys, and never changes.

#ifndef SIFTDB_FILTER_RIBBON_FILTER_H_
#define SIFTDB_FILTER_RIBBON_FILTER_H_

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
class Ribbon;
}

class SIFTDB_EXPORT RibbonFilter final : public Filter {
 public:
  static constexpr std::string_view kKind = "ribbon";

  // Repeated keys take no room, and no keys at all are fine. The same set of keys gives the same
  // filter in any order. Needs about 18 bytes a key while it runs.
  static absl::StatusOr<RibbonFilter> Build(FilterKeys keys, double rate, uint64_t seed = 0);
  // `bits_per_key` is over 0 and at most 64. More than 33 are never used.
  static absl::StatusOr<RibbonFilter> BuildWithBitsPerKey(FilterKeys keys, double bits_per_key,
                                                          uint64_t seed = 0);
  // About the `size_bytes` that `Build` would give.
  static absl::StatusOr<size_t> BytesFor(uint64_t key_count, double rate);
  static absl::StatusOr<RibbonFilter> Load(std::string_view bytes);

  RibbonFilter(RibbonFilter&&) noexcept;
  RibbonFilter& operator=(RibbonFilter&&) noexcept;
  ~RibbonFilter() override;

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
  explicit RibbonFilter(internal::Ribbon ribbon);

  std::unique_ptr<const internal::Ribbon> ribbon_;
};

}  // namespace siftdb

#endif  // SIFTDB_FILTER_RIBBON_FILTER_H_
