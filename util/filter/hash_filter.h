// A filter of any design, built once from the hashes of its keys. As stored it describes itself,
// so it is used whatever the reader's options:
//
//   | design u8 | what the `AppendTo` of `Bloom`, `Ribbon` or `Fuse` writes |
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
#include "util/filter/fuse.h"
#include "util/filter/ribbon.h"

namespace siftdb::internal {

// The numbers between are those of the other kinds of saved filter.
enum class FilterDesign : uint8_t { kBloom = 1, kRibbon = 2, kFuse = 6 };

std::string_view Name(FilterDesign design);

// The bits a key at which a filter asked for with this design lets through at most `rate` of absent
// keys. It is of the real filter, and not of the textbook's formula.
double BitsForRate(FilterDesign design, double rate);

// Whether asking for `wanted` may give a filter of the design `built`.
inline bool StandsFor(FilterDesign built, FilterDesign wanted) {
  return built == wanted || (built == FilterDesign::kRibbon && wanted == FilterDesign::kFuse);
}

class HashFilter {
 public:
  // Never fails: where `Fuse::Build` gives nothing, a Ribbon takes its place, which is as accurate
  // with any keys and bits. Filters with different seeds are fooled by different keys.
  static HashFilter Build(FilterDesign design, HashPieces pieces, double bits_per_key,
                          uint64_t seed);

  // `Unimplemented` for an unknown design, `DataLoss` for malformed bytes.
  static absl::StatusOr<HashFilter> Decode(std::string_view bytes);
  std::string Encode() const;

  // Starts loading what `MayContain` reads first.
  void Prefetch(KeyHash hash) const {
    std::visit([&](const auto& filter) { filter.Prefetch(hash); }, filter_);
  }
  bool MayContain(KeyHash hash) const {
    return std::visit([&](const auto& filter) { return filter.MayContain(hash); }, filter_);
  }

  FilterDesign design() const;
  // Null for another design. A hot path inlines the probe through them.
  const Bloom* bloom() const { return std::get_if<Bloom>(&filter_); }
  const Ribbon* ribbon() const { return std::get_if<Ribbon>(&filter_); }
  const FuseProbe* fuse() const {
    const Fuse* const filter = std::get_if<Fuse>(&filter_);
    return filter != nullptr ? &filter->probe() : nullptr;
  }
  size_t size_bytes() const {
    return std::visit([](const auto& filter) { return filter.size_bytes(); }, filter_);
  }

  // The share of absent keys that this very filter lets through. May read all of it.
  double ExpectedRate() const {
    return std::visit([](const auto& filter) { return filter.ExpectedRate(); }, filter_);
  }

 private:
  using AnyFilter = std::variant<Bloom, Ribbon, Fuse>;

  explicit HashFilter(AnyFilter filter) : filter_(std::move(filter)) {}

  AnyFilter filter_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_HASH_FILTER_H_
