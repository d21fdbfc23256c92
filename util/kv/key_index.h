// An immutable, sorted list of keys, built to be searched.
//
// The prefix that all keys share is stored once, and the next eight bytes of each key stand in a
// flat array of numbers. A search compares those without branching, and looks at whole keys only
// to break a tie. So URLs and zero-padded numbers cost no more than random keys. A long tie, such
// as the keys of one tenant among many, gets an index of its own.

#ifndef SIFTDB_UTIL_KV_KEY_INDEX_H_
#define SIFTDB_UTIL_KV_KEY_INDEX_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "util/base/prefetch.h"
#include "util/kv/key.h"

namespace siftdb::internal {

class KeyIndex {
 public:
  // Two cache lines of heads.
  static constexpr size_t kGroupSize = 16;

  KeyIndex() : KeyIndex({}, {}) {}
  // The keys are `prefix` followed by each of `suffixes`, which must be sorted and, together,
  // under 4 GiB.
  KeyIndex(std::string_view prefix, std::span<const std::string_view> suffixes)
      : KeyIndex(prefix, suffixes, 0) {}

  static KeyIndex Of(std::span<const std::string_view> sorted_keys) { return Of(sorted_keys, 0); }

  size_t size() const { return suffix_ends_.size() - 1; }
  std::string key(size_t position) const { return prefix_ + std::string(suffix(position)); }
  size_t memory_bytes() const;

  // The position of the first key at or after `key`, or `size()`.
  size_t LowerBound(std::string_view key) const {
    return LowerBound(key, [](size_t) {});
  }
  // The same, calling `approach(first)` as soon as the answer is likely to be one of the
  // `kGroupSize` from `first` on, so that the caller can fetch its own data for them meanwhile.
  template <typename Approach>
  size_t LowerBound(std::string_view key, Approach approach) const {
    return Search(key, /*pass_equal=*/false, approach);
  }
  // The position of the first key after `key`, or `size()`.
  size_t UpperBound(std::string_view key) const {
    return Search(key, /*pass_equal=*/true, [](size_t) {});
  }

 private:
  KeyIndex(std::string_view prefix, std::span<const std::string_view> suffixes, int nesting);
  static KeyIndex Of(std::span<const std::string_view> sorted_keys, int nesting);

  template <typename Approach>
  size_t Search(std::string_view key, bool pass_equal, Approach approach) const {
    const size_t skip = prefix_.size();
    const bool is_long = key.size() >= skip + 8;
    if (!(is_long ? HasPrefix(key.data()) : CompareToPrefix(key, prefix_) == 0)) [[unlikely]]
      return key < prefix_ ? 0 : size();
    const uint64_t head = KeyHead(key, skip);
    size_t group = 0;
    if (top_.empty()) {
      group = StepIfBelow(heads_[kGroupSize - 1], head, 1);
    } else {
      group = CountBelow(top_, head);
      for (const std::vector<uint64_t>& tier : tiers_) {
        PrefetchGroup(tier, group);
        group = SearchGroup(tier, group, head);
      }
      PrefetchGroup(heads_, group);
    }
    approach(group * kGroupSize);
    const size_t position = SearchGroup(heads_, group, head);
    if (heads_[position] != head) [[likely]]
      return position;
    return BreakTie(position, key.substr(prefix_.size()), pass_equal);
  }

  // Reads at least eight bytes.
  bool HasPrefix(const char* key) const {
    uint64_t difference = (LoadFixed<uint64_t>(key) ^ prefix_word_) & prefix_mask_;
    for (size_t end = prefix_.size(); end > 8; end -= 8) {
      difference |= LoadFixed<uint64_t>(&key[end - 8]) ^ LoadFixed<uint64_t>(&prefix_[end - 8]);
      asm("");  // a vectorised loop costs more to enter than these few words do
    }
    return difference == 0;
  }

  static void PrefetchGroup(const std::vector<uint64_t>& tier, size_t group) {
    PrefetchLine(&tier[group * kGroupSize]);
    PrefetchLine(&tier[group * kGroupSize + kGroupSize - 1]);
  }

  // The group must end with a number that is not below `head`.
  static size_t SearchGroup(const std::vector<uint64_t>& tier, size_t group, uint64_t head) {
    size_t at = group * kGroupSize;
    for (size_t step = kGroupSize / 2; step > 0; step /= 2)
      at += StepIfBelow(tier[at + step - 1], head, step);
    return at;
  }

  // `sorted` must end with a number that is not below `head`.
  static size_t CountBelow(std::span<const uint64_t> sorted, uint64_t head) {
    size_t below = 0;
    for (size_t left = sorted.size(); left > 1; left -= left / 2) {
      below += StepIfBelow(sorted[below + left / 2 - 1], head, left / 2);
    }
    return below;
  }

  std::string_view suffix(size_t position) const {
    return {suffixes_.data() + suffix_ends_[position],
            suffix_ends_[position + 1] - suffix_ends_[position]};
  }
  void NestLongTies(std::span<const std::string_view> suffixes, int nesting);
  [[gnu::noinline]] size_t BreakTie(size_t first, std::string_view wanted_suffix,
                                    bool pass_equal) const;

  std::string prefix_;
  uint64_t prefix_word_ = 0;  // its first eight bytes, and which of those it has
  uint64_t prefix_mask_ = 0;
  // A B-tree without pointers: each array has the last number of every group of the next, so a
  // search waits for memory once a tier. All end in the largest number, which no search can pass.
  std::vector<uint64_t> top_;
  std::vector<std::vector<uint64_t>> tiers_;
  std::vector<uint64_t> heads_;
  std::vector<uint32_t> suffix_ends_;
  std::string suffixes_;
  std::vector<uint32_t> nested_starts_;  // the position at which each of the next begins
  std::vector<KeyIndex> nested_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_KV_KEY_INDEX_H_
