// Keys and filled filters, for tests and fuzz seeds. They are fixed, so each run measures the same
// rates.

#ifndef SIFTDB_TESTS_UTIL_FILTER_SAMPLES_H_
#define SIFTDB_TESTS_UTIL_FILTER_SAMPLES_H_

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "siftdb/filter.h"
#include "util/base/hash.h"
#include "util/base/status.h"

namespace siftdb::test {

// Numbers from here on are never added to a filter.
inline constexpr uint64_t kFirstAbsent = 1'000'000'000;

// The keys are numbers in decimal.
inline std::vector<FilterKey> NumberKeys(size_t count, uint64_t first = 0) {
  std::vector<FilterKey> keys;
  keys.reserve(count);
  for (size_t i = 0; i < count; ++i) keys.emplace_back(std::to_string(first + i));
  return keys;
}

inline std::vector<internal::KeyHash> NumberHashes(size_t count, uint64_t first = 0) {
  std::vector<internal::KeyHash> hashes(count);
  for (internal::KeyHash& hash : hashes) hash = internal::HashKey(std::to_string(first++));
  return hashes;
}

// How many of the keys or hashes a filter, public or not, lets through when asked one by one.
template <typename AnyFilter, typename Keys>
size_t CountPassed(const AnyFilter& filter, const Keys& keys) {
  return std::ranges::count_if(keys, [&](const auto& key) { return filter.MayContain(key); });
}

// False if the key was refused.
template <typename Kind>
bool TryAdd(Kind& filter, FilterKey key) {
  if constexpr (std::same_as<decltype(filter.Add(key)), bool>) {
    filter.Add(key);
    return true;
  } else {
    return filter.Add(key).ok();
  }
}

// A filter of `keys`, made for exactly that many, or for an eighth of them if it can grow.
template <typename Kind>
absl::StatusOr<std::unique_ptr<Filter>> FilledFilter(std::span<const FilterKey> keys, double rate,
                                                     uint64_t seed) {
  if constexpr (std::same_as<Kind, RibbonFilter>) {
    SIFTDB_ASSIGN_OR_RETURN(Kind filter, Kind::Build(keys, rate, seed));
    return std::make_unique<Kind>(std::move(filter));
  } else {
    const size_t capacity =
        std::same_as<Kind, ScalableBloomFilter> ? (keys.size() + 7) / 8 : keys.size();
    SIFTDB_ASSIGN_OR_RETURN(Kind filter, Kind::Create(capacity, rate, seed));
    for (const FilterKey key : keys) {
      if (!TryAdd(filter, key)) return absl::InternalError("a key was refused");
    }
    return std::make_unique<Kind>(std::move(filter));
  }
}

struct SampleKind {
  std::string_view name;
  decltype(&FilledFilter<BloomFilter>) fill;
  decltype(&BloomFilter::BytesFor) bytes_for;

  template <typename Kind>
  static constexpr SampleKind Of() {
    return {Kind::kKind, FilledFilter<Kind>, Kind::BytesFor};
  }
};

inline constexpr SampleKind kSampleKinds[] = {
    SampleKind::Of<BloomFilter>(), SampleKind::Of<CountingBloomFilter>(),
    SampleKind::Of<CuckooFilter>(), SampleKind::Of<ScalableBloomFilter>(),
    SampleKind::Of<RibbonFilter>()};

}  // namespace siftdb::test

#endif  // SIFTDB_TESTS_UTIL_FILTER_SAMPLES_H_
