#include "util/key_index.h"

#include <limits>

namespace siftdb::internal {

KeyIndex::KeyIndex(std::string_view prefix, std::span<const std::string_view> suffixes)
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
}

KeyIndex KeyIndex::Of(std::span<const std::string_view> sorted_keys) {
  if (sorted_keys.empty()) return {};
  const size_t shared = SharedPrefixSize(sorted_keys.front(), sorted_keys.back());
  std::vector<std::string_view> suffixes(sorted_keys.begin(), sorted_keys.end());
  for (std::string_view& suffix : suffixes) suffix.remove_prefix(shared);
  return {sorted_keys.front().substr(0, shared), suffixes};
}

size_t KeyIndex::memory_bytes() const {
  return prefix_.size() + suffixes_.size() + suffix_ends_.size() * sizeof(uint32_t) +
         (heads_.size() + group_tops_.size()) * sizeof(uint64_t);
}

size_t KeyIndex::BreakTie(size_t first, std::string_view wanted_suffix, bool pass_equal) const {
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
