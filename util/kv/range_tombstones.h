// Deleted ranges of keys, indexed to answer: which is the newest that covers this key?
//
// A range deletion hides the entries in its range that have lower sequence numbers, wherever they
// are. So it needs no place among the levels, and tables and their filters know nothing of it.
// Both classes are immutable once shared.

#ifndef SIFTDB_UTIL_KV_RANGE_TOMBSTONES_H_
#define SIFTDB_UTIL_KV_RANGE_TOMBSTONES_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "util/kv/entry.h"
#include "util/kv/key_index.h"

namespace siftdb::internal {

struct RangeTombstone {
  std::string_view begin;
  std::string_view end;  // exclusive, and after `begin`
  Sequence sequence;
};

// A stretch of keys in which the answer does not change.
struct Coverage : KeySpan {
  Sequence sequence{};  // 0 if nothing covers them
};

// The ends of the ranges cut the keys into fragments, each of which knows its newest deletion.
// Older ones, which snapshots ask for, are in a segment tree: lists for each fragment would take
// quadratic space for nested ranges.
class RangeIndex {
 public:
  // Copies the keys.
  explicit RangeIndex(std::vector<RangeTombstone> deletions);
  RangeIndex(const RangeIndex&) = delete;
  RangeIndex& operator=(const RangeIndex&) = delete;

  std::span<const RangeTombstone> deletions() const { return deletions_; }  // oldest first
  size_t memory_bytes() const;

  // Both ignore deletions after `limit`.
  Sequence Newest(std::string_view key, Sequence limit) const {
    return NewestIn(search_.UpperBound(key), limit);
  }
  // Shrinks `coverage`, which holds `key`, to the key's fragment, and adds what covers that.
  void Narrow(std::string_view key, Sequence limit, Coverage& coverage) const;

 private:
  Sequence NewestIn(size_t fragment, Sequence limit) const {
    return newest_[fragment] <= limit ? newest_[fragment] : SearchTree(fragment, limit);
  }
  Sequence SearchTree(size_t fragment, Sequence limit) const;
  void CopyKeys();
  void BuildTree();

  std::vector<RangeTombstone> deletions_;
  std::string key_bytes_;
  std::vector<std::string_view> ends_;  // fragment `i` is from `ends_[i - 1]` up to `ends_[i]`
  KeyIndex search_;                     // of `ends_`
  std::vector<Sequence> newest_;        // for each fragment

  // Node `n` has the children `2n` and `2n + 1`, and the fragments are the leaves. Its list, in
  // `node_lists_`, has the deletions that cover all of it but not its parent, oldest first.
  std::vector<size_t> node_starts_;
  std::vector<Sequence> node_lists_;
};

// Several indexes, asked as one.
class RangeTombstones {
 public:
  bool empty() const { return indexes_.empty(); }
  size_t count() const;
  size_t memory_bytes() const;
  // Their keys live as long as this does, unchanged.
  std::vector<RangeTombstone> List() const;

  void Add(const RangeTombstones& other);
  // Rebuilds the last indexes along with it while they are no larger, which keeps them few.
  void Add(std::vector<RangeTombstone> deletions);

  Sequence Newest(std::string_view key, Sequence limit) const;
  Coverage Around(std::string_view key, Sequence limit) const;

  // Whether deletions after `since`, and up to `limit`, cover all of `keys`.
  bool CoverAll(KeyRange keys, Sequence since, Sequence limit = kMaxSequence) const;
  // The first stretch within `keys` that a deletion after `since` covers. It has an end.
  std::optional<KeySpan> FirstDeletedAfter(Sequence since, KeySpan keys) const;

 private:
  std::vector<std::shared_ptr<const RangeIndex>> indexes_;
};

// For keys that come in order, in either direction: searches only on leaving a stretch.
class CoverageCursor {
 public:
  // `deletions` must outlive it.
  CoverageCursor(const RangeTombstones& deletions, Sequence limit)
      : deletions_(deletions), limit_(limit) {}

  const Coverage& At(std::string_view key) {
    if (!deletions_.empty() && !coverage_.Holds(key)) [[unlikely]]
      coverage_ = deletions_.Around(key, limit_);
    return coverage_;
  }

 private:
  const RangeTombstones& deletions_;
  const Sequence limit_;
  Coverage coverage_{{"", ""}};  // holds no key
};

}  // namespace siftdb::internal

#endif  // SIFTDB_UTIL_KV_RANGE_TOMBSTONES_H_
