#include "util/kv/key_index.h"

#include <limits>
#include <utility>

namespace siftdb::internal {

namespace {

using Head = KeyIndex::Head;

constexpr Head kPadding = std::numeric_limits<Head>::max();
// Few enough cache lines to stay cached.
constexpr size_t kMaxTopSize = 64;

size_t PaddedSize(size_t count) {
  return (count / KeyIndex::kGroupSize + 1) * KeyIndex::kGroupSize;
}

std::vector<Head> LastOfEachGroup(const std::vector<Head>& tier) {
  std::vector<Head> lasts(tier.size() / KeyIndex::kGroupSize);
  for (size_t group = 0; group < lasts.size(); ++group)
    lasts[group] = tier[(group + 1) * KeyIndex::kGroupSize - 1];
  return lasts;
}

}  // namespace

KeyIndex::KeyIndex(std::string_view prefix, std::span<const std::string_view> suffixes, int nesting)
    : prefix_(prefix), heads_(PaddedSize(suffixes.size()), kPadding) {
  const size_t word_bytes = std::min(prefix.size(), sizeof prefix_word_);
  std::memcpy(&prefix_word_, prefix_.data(), word_bytes);
  std::memset(&prefix_mask_, 0xff, word_bytes);
  for (size_t i = 0; i < suffixes.size(); ++i) heads_[i] = Signed(KeyHead(suffixes[i], 0));
  StoreKeys(suffixes, nesting);
  top_ = LastOfEachGroup(heads_);
  while (top_.size() > kMaxTopSize) {
    top_.resize(PaddedSize(top_.size()), kPadding);
    tiers_.insert(tiers_.begin(), std::exchange(top_, LastOfEachGroup(top_)));
  }
  top_.resize((top_.size() + 3) / 4 * 4, kPadding);
  least_quick_key_bytes_ = tiers_.empty() ? std::max(prefix_.size() + 1, sizeof(Head))
                                          : std::numeric_limits<size_t>::max();
}

// The keys of a long tie are only in its own index, which stores what they share once.
void KeyIndex::StoreKeys(std::span<const std::string_view> suffixes, int nesting) {
  constexpr size_t kLongTie = 8;
  constexpr int kMaxNesting = 3;  // each level has a head for every key in it
  suffix_ends_.reserve(suffixes.size() + 1);
  suffix_ends_.push_back(0);
  for (size_t first = 0, end = 0; first < suffixes.size(); first = end) {
    while (end < suffixes.size() && heads_[end] == heads_[first]) ++end;
    const auto tie = suffixes.subspan(first, end - first);
    const bool is_nested = tie.size() >= kLongTie && nesting < kMaxNesting;
    for (const std::string_view suffix : tie) {
      if (!is_nested) suffixes_.append(suffix);
      suffix_ends_.push_back(suffixes_.size());
    }
    if (!is_nested) continue;
    nested_heads_.push_back(heads_[first]);
    nested_starts_.push_back(first);
    nested_.push_back(Of(tie, nesting + 1));
  }
  suffixes_.shrink_to_fit();
  if (!nested_.empty()) nested_heads_.push_back(kPadding);
}

std::string KeyIndex::key(size_t position) const {
  const size_t ties = std::ranges::upper_bound(nested_starts_, position) - nested_starts_.begin();
  if (ties > 0 && nested_heads_[ties - 1] == heads_[position])
    return prefix_ + nested_[ties - 1].key(position - nested_starts_[ties - 1]);
  return prefix_ + std::string(suffix(position));
}

KeyIndex KeyIndex::Of(std::span<const std::string_view> sorted_keys, int nesting) {
  if (sorted_keys.empty()) return {};
  size_t shared = SharedPrefixSize(sorted_keys.front(), sorted_keys.back());
  // A search is quickest for a key with a whole head after the prefix, and for keys of one size it
  // costs nothing to leave them that.
  const auto is_as_long = [&](std::string_view key) {
    return key.size() <= sorted_keys.front().size() + 1;
  };
  if (std::ranges::all_of(sorted_keys, is_as_long) && sorted_keys.front().size() >= 8)
    shared = std::min(shared, sorted_keys.front().size() - 8);
  std::vector<std::string_view> suffixes(sorted_keys.begin(), sorted_keys.end());
  for (std::string_view& suffix : suffixes) suffix.remove_prefix(shared);
  return {sorted_keys.front().substr(0, shared), suffixes, nesting};
}

size_t KeyIndex::memory_bytes() const {
  size_t bytes = prefix_.size() + suffixes_.size() + suffix_ends_.size() * sizeof(uint32_t) +
                 (top_.size() + heads_.size()) * sizeof(Head);
  for (const std::vector<Head>& tier : tiers_) bytes += tier.size() * sizeof(Head);
  for (const KeyIndex& index : nested_) bytes += sizeof index + index.memory_bytes();
  return bytes;
}

[[gnu::flatten]] size_t KeyIndex::UpperBoundOutOfLine(std::string_view key) const {
  return UpperBound(key);
}

[[gnu::flatten]] size_t KeyIndex::BreakTie(size_t first, std::string_view key,
                                           bool pass_equal) const {
  const std::string_view wanted_suffix = key.substr(prefix_.size());
  const Head head = heads_[first];
  const auto is_below = [&](size_t position) {
    return heads_[position] == head &&
           CompareKeys(suffix(position), wanted_suffix) < (pass_equal ? 1 : 0);
  };
  // Ties are mostly short, so gallop to the end of this one before halving it.
  size_t step = 1;
  for (; first + step <= size() && is_below(first + step - 1); step *= 2) first += step;
  for (step /= 2; step > 0; step /= 2) {
    if (first + step <= size() && is_below(first + step - 1)) first += step;
  }
  return first;
}

}  // namespace siftdb::internal
