// An immutable, sorted list of keys, built to be searched.
//
// The prefix that all keys share is stored once, and the next eight bytes of each key stand in a
// flat array of numbers. A search compares those without branching, and looks at whole keys only
// to break a tie. So URLs and zero-padded numbers cost no more than random keys. A long tie, such
// as the keys of one tenant among many, gets an index of its own.

#ifndef SIFTDB_UTIL_KV_KEY_INDEX_H_
#define SIFTDB_UTIL_KV_KEY_INDEX_H_

#include <algorithm>
#include <cstdint>
#include <memory>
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

  // `KeyHead` less 2^63, since AVX2 compares only signed numbers.
  using Head = int64_t;

  KeyIndex() : KeyIndex({}, {}) {}
  // The keys are `prefix` followed by each of `suffixes`, which must be sorted and, together,
  // under 4 GiB.
  KeyIndex(std::string_view prefix, std::span<const std::string_view> suffixes)
      : KeyIndex(prefix, suffixes, 0) {}

  static KeyIndex Of(std::span<const std::string_view> sorted_keys) { return Of(sorted_keys, 0); }

  size_t size() const { return suffix_ends_.size() - 1; }
  std::string key(size_t position) const;
  size_t memory_bytes() const;

  // The position of the first key at or after `key`, or `size()`.
  size_t LowerBound(std::string_view key) const { return Approach(key).LowerBound(); }
  // The position of the first key after `key`, or `size()`.
  size_t UpperBound(std::string_view key) const { return Approach(key).UpperBound(); }

  // The same in the fewest instructions, for up to a thousand keys that stay in the processor's
  // cache. `Count` is from "util/kv/head_count.h".
  template <typename Count>
  size_t UpperBoundBy(std::string_view key) const {
    if (key.size() < least_quick_key_bytes_ || !HasPrefix(key.data())) [[unlikely]]
      return UpperBoundOutOfLine(key);
    const size_t start = std::min(prefix_.size(), key.size() - 8);
    const Head head = Signed(__builtin_bswap64(LoadFixed<uint64_t>(key.data() + start))
                             << 8 * (prefix_.size() - start));
    size_t group = 0;
    const Head* lasts = top_.data();
    do {
      group += Count::OfFour(lasts, head);
    } while ((lasts += 4) != std::to_address(top_.end()));
    const size_t position = group * kGroupSize + Count::OfGroup(&heads_[group * kGroupSize], head);
    if (heads_[position] != head) [[likely]]
      return position;
    return nested_.empty() ? BreakTie(position, key, /*pass_equal=*/true)
                           : UpperBoundOutOfLine(key);
  }

  // The group must end with a number that is not below `head`.
  static size_t CountInGroup(const Head* group, Head head) {
    size_t below = 0;
    for (size_t step = kGroupSize / 2; step > 0; step /= 2)
      below += Step(group[below + step - 1] < head, step);
    return below;
  }

  // A search with one step to go, whose memory is on its way. The caller can fetch its own data, or
  // start other searches, meanwhile. The index and the key must outlive it.
  class Search {
   public:
    Search() = default;

    // The answer is likely to be one of the `kGroupSize` from here on.
    size_t first() const { return base_ + group_ * kGroupSize; }

    size_t LowerBound() const { return Finish(/*pass_equal=*/false); }
    size_t UpperBound() const { return Finish(/*pass_equal=*/true); }

   private:
    friend class KeyIndex;

    size_t Finish(bool pass_equal) const {
      if (index_ == nullptr) [[unlikely]]
        return base_;
      const size_t position = SearchGroup(index_->heads_, group_, head_);
      if (index_->heads_[position] != head_) [[likely]]
        return base_ + position;
      return base_ + index_->BreakTie(position, key_, pass_equal);
    }

    const KeyIndex* index_ = nullptr;  // perhaps a nested one; null if `base_` is the answer
    size_t base_ = 0;                  // the position of its first key in the outermost
    std::string_view key_;             // less the prefixes of the indexes around it
    Head head_ = 0;
    size_t group_ = 0;
  };

  Search Approach(std::string_view key) const {
    Search search;
    for (const KeyIndex* index = this;;) {
      const size_t skip = index->prefix_.size();
      if (!(key.size() >= skip + 8 ? index->HasPrefix(key.data())
                                   : CompareToPrefix(key, index->prefix_) == 0)) [[unlikely]] {
        if (key > index->prefix_) search.base_ += index->size();
        return search;
      }
      search.head_ = Signed(KeyHead(key, skip));
      if (!index->nested_heads_.empty()) {
        const size_t tie = CountBelow(index->nested_heads_, search.head_);
        if (index->nested_heads_[tie] == search.head_ && tie < index->nested_starts_.size()) {
          search.base_ += index->nested_starts_[tie];
          key.remove_prefix(skip);
          index = &index->nested_[tie];
          continue;
        }
      }
      search.index_ = index;
      search.key_ = key;
      search.group_ = index->GroupOf(search.head_);
      return search;
    }
  }

 private:
  KeyIndex(std::string_view prefix, std::span<const std::string_view> suffixes, int nesting);
  static KeyIndex Of(std::span<const std::string_view> sorted_keys, int nesting);

  static Head Signed(uint64_t head) { return static_cast<Head>(head ^ uint64_t{1} << 63); }
  // A search that branched instead would guess wrong half the time.
  static size_t Step(bool is_taken, size_t step) { return step & -static_cast<size_t>(is_taken); }

  [[gnu::noinline]] size_t UpperBoundOutOfLine(std::string_view key) const;

  size_t GroupOf(Head head) const {
    PrefetchBytes(reinterpret_cast<const char*>(top_.data()), top_.size() * sizeof(Head));
    size_t group = CountBelow(top_, head);
    for (const std::vector<Head>& tier : tiers_) {
      PrefetchGroup(tier, group);
      group = SearchGroup(tier, group, head);
    }
    PrefetchGroup(heads_, group);
    return group;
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

  static void PrefetchGroup(const std::vector<Head>& tier, size_t group) {
    PrefetchLine(&tier[group * kGroupSize]);
    PrefetchLine(&tier[group * kGroupSize + kGroupSize - 1]);
  }

  static size_t SearchGroup(const std::vector<Head>& tier, size_t group, Head head) {
    return group * kGroupSize + CountInGroup(&tier[group * kGroupSize], head);
  }

  // `sorted` must end with a number that is not below `head`.
  static size_t CountBelow(std::span<const Head> sorted, Head head) {
    size_t below = 0;
    for (size_t left = sorted.size(); left > 1; left -= left / 2) {
      below += Step(sorted[below + left / 2 - 1] < head, left / 2);
    }
    return below;
  }

  // Empty for a key of a long tie.
  std::string_view suffix(size_t position) const {
    return {suffixes_.data() + suffix_ends_[position],
            suffix_ends_[position + 1] - suffix_ends_[position]};
  }
  void StoreKeys(std::span<const std::string_view> suffixes, int nesting);
  [[gnu::noinline]] size_t BreakTie(size_t first, std::string_view key, bool pass_equal) const;

  std::string prefix_;
  uint64_t prefix_word_ = 0;  // its first eight bytes, and which of those it has
  uint64_t prefix_mask_ = 0;
  size_t least_quick_key_bytes_ = 0;  // for `UpperBoundBy`; none is enough if there are tiers
  // A B-tree without pointers: each array has the last number of every group of the next, so a
  // search waits for memory once a tier. All end in the largest number, which no search can pass.
  std::vector<Head> top_;  // a multiple of four
  std::vector<std::vector<Head>> tiers_;
  std::vector<Head> heads_;
  // Of each long tie: its head, where it begins, and its index. The heads end like those above,
  // unless there are none.
  std::vector<Head> nested_heads_;
  std::vector<uint32_t> nested_starts_;
  std::vector<KeyIndex> nested_;
  std::vector<uint32_t> suffix_ends_;
  std::string suffixes_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_KV_KEY_INDEX_H_
