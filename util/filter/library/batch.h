// Runs a filter over a caller's keys a chunk at a time: hash and prefetch them all, then use them.
// By then the first key's memory has arrived, so a chunk waits for memory about once.

#ifndef SIFTDB_UTIL_FILTER_LIBRARY_BATCH_H_
#define SIFTDB_UTIL_FILTER_LIBRARY_BATCH_H_

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <variant>
#include <vector>

#include "siftdb/filter/keys.h"
#include "util/hash.h"

namespace siftdb::internal {

inline KeyHash HashOf(FilterKey key) { return KeyHash{key.hash()}; }

// The same hash as a `FilterKey` has, without the call.
template <std::convertible_to<std::string_view> Text>
KeyHash HashOf(const Text& key) {
  return HashKey(key);
}

// `use` is given up to 64 hashes, and the position of the first among the keys.
template <typename Prefetch, typename Use>
void ForEachChunk(FilterKeys keys, Prefetch prefetch, Use use) {
  const auto run = [&](auto all) {
    std::array<KeyHash, 64> hashes;
    for (size_t first = 0; first < all.size(); first += hashes.size()) {
      const size_t count = std::min(hashes.size(), all.size() - first);
      for (size_t i = 0; i < count; ++i) prefetch(hashes[i] = HashOf(all[first + i]));
      use(std::span<const KeyHash>(hashes.data(), count), first);
    }
  };
  std::visit(run, keys.view());
}

// Returns how many keys `add` called new.
template <typename Prefetch, typename Add>
size_t AddEach(FilterKeys keys, Prefetch prefetch, Add add) {
  size_t added = 0;
  ForEachChunk(keys, prefetch, [&](std::span<const KeyHash> hashes, size_t /*first*/) {
    for (const KeyHash hash : hashes) added += add(hash) ? 1 : 0;
  });
  return added;
}

// Bit i answers for `hashes[i]`.
template <typename AnyFilter>
uint64_t QueryChunk(const AnyFilter& filter, std::span<const KeyHash> hashes) {
  if constexpr (requires { filter.MayContainEach(hashes); }) {
    return filter.MayContainEach(hashes);
  } else {
    uint64_t passed = 0;
    for (size_t i = 0; i < hashes.size(); ++i)
      passed |= uint64_t{filter.MayContain(hashes[i])} << i;
    return passed;
  }
}

template <typename AnyFilter>
std::vector<bool> QueryEach(const AnyFilter& filter, FilterKeys keys) {
  std::vector<bool> answers(keys.size());
  ForEachChunk(
      keys, [&](KeyHash hash) { filter.Prefetch(hash); },
      [&](std::span<const KeyHash> hashes, size_t first) {
        for (uint64_t left = QueryChunk(filter, hashes); left != 0; left &= left - 1) {
          answers[first + std::countr_zero(left)] = true;
        }
      });
  return answers;
}

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_LIBRARY_BATCH_H_
