#include "db/transaction/deleted_spans.h"

#include <algorithm>
#include <iterator>

namespace siftdb::internal {

void DeletedSpan::Join(const DeletedSpan& other) {
  if (other.first->first < first->first) first = other.first;
  if (other.last->first > last->first) last = other.last;
  since = std::max(since, other.since);
}

void DeletedSpans::Add(DeletedSpan span) {
  auto next = by_last_key_.lower_bound(span.first->first);
  while (next != by_last_key_.end() && next->second.first->first <= span.last->first) {
    span.Join(next->second);
    next = by_last_key_.erase(next);
  }
  by_last_key_.emplace_hint(next, span.last->first, span);
}

const DeletedSpan* DeletedSpans::Find(std::string_view key) const {
  const auto found = by_last_key_.lower_bound(key);
  const bool holds_key = found != by_last_key_.end() && found->second.first->first <= key;
  return holds_key ? &found->second : nullptr;
}

void DeletedSpans::SplitAt(OwnWrites::const_iterator written) {
  const DeletedSpan* const found = Find(written->first);
  if (found == nullptr) return;
  const auto [first, last, since] = *found;
  by_last_key_.erase(last->first);
  if (first != written) Add({first, std::prev(written), since});
  if (last != written) Add({std::next(written), last, since});
}

}  // namespace siftdb::internal
