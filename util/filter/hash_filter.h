// A filter of either design, built once from the hashes of its keys. As stored it describes itself,
// so it is used whatever the reader's options:
//
//   | design u8 | what `Bloom::AppendTo` or `Ribbon::AppendTo` writes |
//
// Immutable, and safe to share between threads.

#ifndef SIFTDB_UTIL_FILTER_HASH_FILTER_H_
#define SIFTDB_UTIL_FILTER_HASH_FILTER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "absl/status/statusor.h"
#include "util/filter/bloom.h"
#include "util/filter/ribbon.h"

namespace siftdb::internal {

enum class FilterDesign : uint8_t { kBloom = 1, kRibbon = 2 };

std::string_view Name(FilterDesign design);

// The bits a key at which a filter of this design lets through `rate` of absent keys. It is
// of the real filter, and not of the textbook's formula.
double BitsForRate(FilterDesign design, double rate);

class HashFilter {
 public:
  // Never fails. Filters with different seeds are fooled by different keys.
  static HashFilter Build(FilterDesign design, HashPieces pieces, double bits_per_key,
                          uint64_t seed);

  // `Unimplemented` for an unknown design, `DataLoss` for malformed bytes.
  static absl::StatusOr<HashFilter> Decode(std::string_view bytes);
  std::string Encode() const;

  // Starts loading what `MayContain` reads first.
  void Prefetch(KeyHash hash) const { bloom() ? bloom()->Prefetch(hash) : ribbon().Prefetch(hash); }
  bool MayContain(KeyHash hash) const {
    return bloom() ? bloom()->MayContain(hash) : ribbon().MayContain(hash);
  }

  FilterDesign design() const { return bloom() ? FilterDesign::kBloom : FilterDesign::kRibbon; }
  // Null for a Ribbon. A hot path inlines the probe through it.
  const Bloom* bloom() const { return std::get_if<Bloom>(&filter_); }
  size_t size_bytes() const { return bloom() ? bloom()->bits().size() : ribbon().size_bytes(); }

  // The share of absent keys that this very filter lets through. May read all of it.
  double ExpectedRate() const {
    return bloom() ? bloom()->ExpectedRate() : ribbon().ExpectedRate();
  }

 private:
  explicit HashFilter(std::variant<Bloom, Ribbon> filter) : filter_(std::move(filter)) {}

  const Ribbon& ribbon() const { return std::get<Ribbon>(filter_); }

  std::variant<Bloom, Ribbon> filter_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_HASH_FILTER_H_
