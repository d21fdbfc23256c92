#include "util/key_index.h"

#include <limits>

namespace siftdb::internal {

KeyIndex::KeyIndex(std::string_view prefix, std::span<const std::string_view> suffixes, int nesting)
    : prefix_(prefix),
      heads_((suffixes.size() / kGroupSize + 1) * kGroupSize,
             std::numeric_limits<uint64_t>::max()) {
  suffix_ends_.reserve(suffixes.size() + 1);
  suffix_ends_.push_back(0);
  for (size_t i = 0; i < suffixes.size(); ++i) {
    heads_[i] = KeyHead(suffixes[i], 0);
    suffixes_.append(suffixes[i]);
    suffix_ends_.push_back(suffixes_.size());
  }
  suffixes_.shrink_to_fit();
  group_tops_.reserve(heads_.size() / kGroupSize);
  for (size_t end = kGroupSize; end <= heads_.size(); end += kGroupSize) {
    group_tops_.push_back(heads_[end - 1]);
  }
  // The bound keeps memory in proportion to the keys.
  constexpr int kMaxNesting = 3;
  if (nesting < kMaxNesting) NestLongTies(suffixes, nesting + 1);
}

void KeyIndex::NestLongTies(std::span<const std::string_view> suffixes, int nesting) {
  constexpr size_t kLongTie = 8;
  for (size_t first = 0, end = 0; first < size(); first = end) {
    while (end < size() && heads_[end] == heads_[first]) ++end;
    if (end - first < kLongTie) continue;
    nested_starts_.push_back(first);
    nested_.push_back(Of(suffixes.subspan(first, end - first), nesting));
  }
}

KeyIndex KeyIndex::Of(std::span<const std::string_view> sorted_keys, int nesting) {
  if (sorted_keys.empty()) return {};
  const size_t shared = SharedPrefixSize(sorted_keys.front(), sorted_keys.back());
  std::vector<std::string_view> suffixes(sorted_keys.begin(), sorted_keys.end());
  for (std::string_view& suffix : suffixes) suffix.remove_prefix(shared);
  return {sorted_keys.front().substr(0, shared), suffixes, nesting};
}

size_t KeyIndex::memory_bytes() const {
  size_t nested_bytes = 0;
  for (const KeyIndex& index : nested_) nested_bytes += sizeof index + index.memory_bytes();
  return nested_bytes + prefix_.size() + suffixes_.size() + suffix_ends_.size() * sizeof(uint32_t) +
         (heads_.size() + group_tops_.size()) * sizeof(uint64_t);
}

size_t KeyIndex::BreakTie(size_t first, std::string_view wanted_suffix, bool pass_equal) const {
  if (const auto start = std::ranges::lower_bound(nested_starts_, first);
      start != nested_starts_.end() && *start == first) {
    return first +
           nested_[start - nested_starts_.begin()].Search(wanted_suffix, pass_equal, [](size_t) {});
  }
  const uint64_t head = heads_[first];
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
