// Runs a filter over a caller's keys, hashing and prefetching well ahead of the key in use, so that
// many reads of memory are always under way.

#ifndef SIFTDB_UTIL_FILTER_LIBRARY_BATCH_H_
#define SIFTDB_UTIL_FILTER_LIBRARY_BATCH_H_

#include <algorithm>
#include <array>
#include <concepts>
#include <variant>
#include <vector>

#include "siftdb/filter/keys.h"
#include "util/base/hash.h"

namespace siftdb::internal {

inline KeyHash HashOf(FilterKey key) { return KeyHash{key.hash()}; }

// The same hash as a `FilterKey` has, without the call.
template <std::convertible_to<std::string_view> Text>
KeyHash HashOf(const Text& key) {
  return HashKey(key);
}

struct KeysVisitor {
  // Calls `visit` with a span of the keys, in the type that the caller has them in.
  template <typename Visit>
  static auto Apply(Visit visit, FilterKeys keys) {
    return std::visit(visit, keys.view_);
  }
};

// Calls `use` with the position and the hash of each key, in order.
template <typename Prefetch, typename Use>
void ForEachHash(FilterKeys keys, Prefetch prefetch, Use use) {
  const auto run = [&](auto all) {
    std::array<KeyHash, 64> waiting;
    for (size_t i = 0; i < all.size(); ++i) {
      KeyHash& slot = waiting[i % waiting.size()];
      if (i >= waiting.size()) use(i - waiting.size(), slot);
      prefetch(slot = HashOf(all[i]));
    }
    for (size_t i = all.size() - std::min(all.size(), waiting.size()); i < all.size(); ++i) {
      use(i, waiting[i % waiting.size()]);
    }
  };
  KeysVisitor::Apply(run, keys);
}

// Returns how many keys `add` called new.
template <typename Prefetch, typename Add>
size_t AddEach(FilterKeys keys, Prefetch prefetch, Add add) {
  size_t added = 0;
  ForEachHash(keys, prefetch,
              [&](size_t /*position*/, KeyHash hash) { added += add(hash) ? 1 : 0; });
  return added;
}

template <typename Structure>
std::vector<bool> QueryEach(const Structure& filter, FilterKeys keys) {
  std::vector<bool> answers(keys.size());
  ForEachHash(
      keys, [&](KeyHash hash) { filter.Prefetch(hash); },
      [&](size_t position, KeyHash hash) { answers[position] = filter.MayContain(hash); });
  return answers;
}

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_FILTER_LIBRARY_BATCH_H_
