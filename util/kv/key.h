// The order of keys: bytewise, unsigned.

#ifndef SIFTDB_UTIL_KV_KEY_H_
#define SIFTDB_UTIL_KV_KEY_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "util/base/coding.h"

namespace siftdb::internal {

// The eight bytes of `key` after the first `skip`, padded with zeros, as a big-endian number.
// Among keys that share `skip` bytes, unequal heads order the keys; equal ones decide nothing.
inline uint64_t KeyHead(std::string_view key, size_t skip) {
  if (key.size() >= skip + 8) return __builtin_bswap64(LoadFixed<uint64_t>(key.data() + skip));
  if (key.size() <= skip) return 0;
  if (key.size() >= 8) {
    const uint64_t last = __builtin_bswap64(LoadFixed<uint64_t>(key.data() + key.size() - 8));
    return last << 8 * (skip + 8 - key.size());
  }
  uint64_t head = 0;
  for (size_t i = skip; i < key.size(); ++i) {
    head |= uint64_t{static_cast<uint8_t>(key[i])} << 8 * (7 - (i - skip));
  }
  return head;
}

// Orders keys of one size, from 1 to 7 bytes, without a loop. Some bytes are taken twice.
inline uint64_t ShortKeyNumber(const char* bytes, size_t size) {
  const auto byte = [&](size_t at) -> uint64_t { return static_cast<uint8_t>(bytes[at]); };
  const auto word = [&](size_t at) -> uint64_t {
    return __builtin_bswap32(LoadFixed<uint32_t>(bytes + at));
  };
  return size < 4 ? byte(0) << 16 | byte(size / 2) << 8 | byte(size - 1)
                  : word(0) << 32 | word(size - 4);
}

// `step` if `a` is below `b`, else 0. A search that branched here would guess wrong half the time.
inline size_t StepIfBelow(uint64_t a, uint64_t b, size_t step) {
  return step & -static_cast<size_t>(a < b);
}

// Negative, zero or positive. Keys are mostly short, where this beats a call to memcmp.
inline int CompareKeys(std::string_view a, std::string_view b) {
  const size_t common = std::min(a.size(), b.size());
  if (common >= 8) {
    // The last word overlaps the one before, whose bytes are known to be equal.
    for (size_t at = 0;; at = std::min(at + 8, common - 8)) {
      const auto x = LoadFixed<uint64_t>(a.data() + at);
      const auto y = LoadFixed<uint64_t>(b.data() + at);
      if (x != y) return __builtin_bswap64(x) < __builtin_bswap64(y) ? -1 : 1;
      if (at == common - 8) break;
    }
  } else if (common > 0) {
    const uint64_t x = ShortKeyNumber(a.data(), common);
    const uint64_t y = ShortKeyNumber(b.data(), common);
    if (x != y) return x < y ? -1 : 1;
  }
  return static_cast<int>(a.size() > b.size()) - static_cast<int>(a.size() < b.size());
}

// Zero if `key` starts with `prefix`; otherwise its side of all the keys that do.
inline int CompareToPrefix(std::string_view key, std::string_view prefix) {
  return CompareKeys({key.data(), std::min(key.size(), prefix.size())}, prefix);
}

inline size_t SharedPrefixSize(std::string_view a, std::string_view b) {
  const size_t common = std::min(a.size(), b.size());
  size_t at = 0;
  for (; at + 8 <= common; at += 8) {
    const uint64_t difference =
        LoadFixed<uint64_t>(a.data() + at) ^ LoadFixed<uint64_t>(b.data() + at);
    if (difference != 0) return at + std::countr_zero(difference) / 8;
  }
  while (at < common && a[at] == b[at]) ++at;
  return at;
}

// The first key after `key`.
inline std::string KeyAfter(std::string_view key) { return std::string(key) + '\0'; }

// Both ends are inclusive.
struct KeyRange {
  std::string_view smallest;
  std::string_view largest;

  bool Overlaps(const KeyRange& other) const {
    return smallest <= other.largest && other.smallest <= largest;
  }

  // The least range that holds both.
  KeyRange Joined(const KeyRange& other) const {
    return {std::min(smallest, other.smallest), std::max(largest, other.largest)};
  }
};

// From `begin` up to but not including `end`, if there is one.
struct KeySpan {
  std::string_view begin = {};
  std::optional<std::string_view> end = {};

  bool Holds(std::string_view key) const {
    return (!end.has_value() || CompareKeys(key, *end) < 0) && CompareKeys(key, begin) >= 0;
  }
};

enum class Direction { kForward, kBackward };

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_KV_KEY_H_
