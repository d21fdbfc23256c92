// The order of the sources of a k-way merge: for iterators, for repair and for the external sort.
//
// They stand in an array sorted by their keys. Mostly there are few and one is far larger than the
// rest, so the front one usually stays in front: one comparison, where a heap or a loser tree would
// make several. Among many sources a binary search finds the new place.

#ifndef SIFTDB_DB_READ_MERGE_QUEUE_H_
#define SIFTDB_DB_READ_MERGE_QUEUE_H_

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "util/kv/key.h"

namespace siftdb::internal {

// The base of a source. Its owner sets `key` whenever it moves, and the queue sets the rest.
struct MergeSource {
  std::string_view key = {};
  bool ties_with_next = false;
};

// The sources must lie in one array, newest first: of two at one key, the lower address leads.
template <typename Source>
class MergeQueue {
 public:
  explicit MergeQueue(size_t capacity) { order_.reserve(capacity); }

  Direction direction() const { return direction_; }
  bool empty() const { return order_.empty(); }
  Source& front() const { return *order_.front(); }

  // Calls `visit` with each source that is at the front key, newest first, until it returns false.
  template <typename Visit>
  void ForEachAtFront(Visit visit) const {
    for (const Source* source : order_) {
      if (!visit(*source) || !source->ties_with_next) return;
    }
  }

  void Clear() { order_.clear(); }
  void Restart(Direction direction) {
    order_.clear();
    direction_ = direction;
  }

  // `source` has a key.
  void Add(Source& source) {
    order_.insert(order_.begin(), &source);
    SinkFront();
  }

  // Takes every source at the front key past it. `move` returns false at a source's end.
  template <typename Move>
  void Advance(Move move) {
    for (bool at_old_key = true; at_old_key && !empty();) {
      at_old_key = front().ties_with_next;
      if (move(front())) {
        SinkFront();
      } else {
        order_.erase(order_.begin());
      }
    }
  }

 private:
  static constexpr size_t kFewSources = 16;

  bool Leads(int order) const { return (order < 0) == (direction_ == Direction::kForward); }

  // Carries the front source back to its place.
  void SinkFront() {
    Source* const source = order_.front();
    source->ties_with_next = false;
    size_t place = order_.size() > kFewSources ? PassEarlierKeys(source->key) : 0;
    for (; place + 1 < order_.size(); ++place) {
      Source* const next = order_[place + 1];
      const int order = CompareKeys(source->key, next->key);
      if (order == 0 ? source < next : Leads(order)) {
        source->ties_with_next = order == 0;
        break;
      }
      next->ties_with_next |= order == 0;
      order_[place] = next;
    }
    order_[place] = source;
  }

  // Moves the sources whose keys come before `key` one place forward, and returns their number.
  [[gnu::noinline]] size_t PassEarlierKeys(std::string_view key) {
    const auto is_earlier = [&](const Source* other) {
      const int order = CompareKeys(other->key, key);
      return order != 0 && Leads(order);
    };
    if (!is_earlier(order_[1])) return 0;
    const auto end = std::partition_point(order_.begin() + 2, order_.end(), is_earlier);
    return std::copy(order_.begin() + 1, end, order_.begin()) - order_.begin();
  }

  std::vector<Source*> order_;  // those that have a key
  Direction direction_ = Direction::kForward;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_MERGE_QUEUE_H_
