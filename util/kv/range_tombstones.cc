#include "util/kv/range_tombstones.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace siftdb::internal {

RangeIndex::RangeIndex(std::vector<RangeTombstone> deletions) : deletions_(std::move(deletions)) {
  std::ranges::sort(deletions_, {}, &RangeTombstone::sequence);
  CopyKeys();
  search_ = KeyIndex::Of(ends_);
  BuildTree();
}

void RangeIndex::CopyKeys() {
  std::vector<std::string_view*> keys;
  keys.reserve(2 * deletions_.size());
  size_t size_bytes = 0;
  for (RangeTombstone& deletion : deletions_) {
    keys.insert(keys.end(), {&deletion.begin, &deletion.end});
    size_bytes += deletion.begin.size() + deletion.end.size();
  }
  std::ranges::sort(keys, [](auto* a, auto* b) { return CompareKeys(*a, *b) < 0; });

  key_bytes_.resize(size_bytes);
  char* next = key_bytes_.data();
  for (std::string_view* key : keys) {
    if (ends_.empty() || ends_.back() != *key) {
      ends_.emplace_back(next, key->size());
      next = StoreBytes(next, *key);
    }
    *key = ends_.back();
  }
}

void RangeIndex::BuildTree() {
  const size_t leaves = ends_.size() + 1;
  std::vector<std::pair<size_t, Sequence>> placed;
  for (const RangeTombstone& deletion : deletions_) {
    size_t low = leaves + search_.UpperBound(deletion.begin);
    size_t high = leaves + search_.UpperBound(deletion.end);
    for (; low < high; low /= 2, high /= 2) {
      if (low % 2 == 1) placed.emplace_back(low++, deletion.sequence);
      if (high % 2 == 1) placed.emplace_back(--high, deletion.sequence);
    }
  }

  node_starts_.resize(2 * leaves + 1);
  for (const auto& [node, sequence] : placed) ++node_starts_[node];
  std::partial_sum(node_starts_.begin(), node_starts_.end(), node_starts_.begin());
  node_lists_.resize(placed.size());
  for (; !placed.empty(); placed.pop_back())
    node_lists_[--node_starts_[placed.back().first]] = placed.back().second;

  newest_.resize(leaves);
  for (size_t leaf = 0; leaf < leaves; ++leaf) newest_[leaf] = SearchTree(leaf, kMaxSequence);
}

Sequence RangeIndex::SearchTree(size_t fragment, Sequence limit) const {
  Sequence newest{};
  for (size_t node = newest_.size() + fragment; node > 0; node /= 2) {
    const Sequence* const first = node_lists_.data() + node_starts_[node];
    const Sequence* const after =
        std::upper_bound(first, node_lists_.data() + node_starts_[node + 1], limit);
    if (after != first) newest = std::max(newest, after[-1]);
  }
  return newest;
}

void RangeIndex::Narrow(std::string_view key, Sequence limit, Coverage& coverage) const {
  const size_t fragment = search_.UpperBound(key);
  coverage.sequence = std::max(coverage.sequence, NewestIn(fragment, limit));
  if (fragment > 0) coverage.begin = std::max(coverage.begin, ends_[fragment - 1]);
  if (fragment < ends_.size())
    coverage.end = std::min(coverage.end.value_or(ends_[fragment]), ends_[fragment]);
}

size_t RangeIndex::memory_bytes() const {
  return std::span(deletions_).size_bytes() + key_bytes_.size() + std::span(ends_).size_bytes() +
         search_.memory_bytes() + std::span(newest_).size_bytes() +
         std::span(node_starts_).size_bytes() + std::span(node_lists_).size_bytes();
}

size_t RangeTombstones::count() const {
  size_t total = 0;
  for (const auto& index : indexes_) total += index->deletions().size();
  return total;
}

size_t RangeTombstones::memory_bytes() const {
  size_t total = 0;
  for (const auto& index : indexes_) total += index->memory_bytes();
  return total;
}

std::vector<RangeTombstone> RangeTombstones::List() const {
  std::vector<RangeTombstone> all;
  for (const auto& index : indexes_) {
    all.insert(all.end(), index->deletions().begin(), index->deletions().end());
  }
  return all;
}

void RangeTombstones::Add(const RangeTombstones& other) {
  indexes_.insert(indexes_.end(), other.indexes_.begin(), other.indexes_.end());
}

void RangeTombstones::Add(std::vector<RangeTombstone> deletions) {
  if (deletions.empty()) return;
  size_t kept = indexes_.size();
  for (; kept > 0 && indexes_[kept - 1]->deletions().size() <= 2 * deletions.size(); --kept) {
    const std::span<const RangeTombstone> taken = indexes_[kept - 1]->deletions();
    deletions.insert(deletions.end(), taken.begin(), taken.end());
  }
  auto joined = std::make_shared<RangeIndex>(std::move(deletions));
  indexes_.resize(kept);
  indexes_.push_back(std::move(joined));
}

Sequence RangeTombstones::Newest(std::string_view key, Sequence limit) const {
  Sequence newest{};
  for (const auto& index : indexes_) newest = std::max(newest, index->Newest(key, limit));
  return newest;
}

Coverage RangeTombstones::Around(std::string_view key, Sequence limit) const {
  Coverage coverage;
  for (const auto& index : indexes_) index->Narrow(key, limit, coverage);
  return coverage;
}

bool RangeTombstones::CoverAll(KeyRange keys, Sequence since, Sequence limit) const {
  while (keys.smallest <= keys.largest) {
    const Coverage coverage = Around(keys.smallest, limit);
    if (coverage.sequence <= since) return false;
    keys.smallest = *coverage.end;
  }
  return true;
}

std::optional<KeySpan> RangeTombstones::FirstDeletedAfter(Sequence since, KeySpan keys) const {
  while (keys.Holds(keys.begin)) {
    Coverage coverage;
    for (const auto& index : indexes_) {
      // The fragments of one that has only earlier deletions need not be walked.
      if (index->deletions().back().sequence > since)
        index->Narrow(keys.begin, kMaxSequence, coverage);
    }
    if (!coverage.end.has_value()) break;
    if (coverage.sequence > since)
      return KeySpan{keys.begin, std::min(*coverage.end, keys.end.value_or(*coverage.end))};
    keys.begin = *coverage.end;
  }
  return std::nullopt;
}

}  // namespace siftdb::internal
