#include "db/version/dead_spans.h"

#include <algorithm>
#include <utility>

namespace siftdb::internal {

void DeadSpans::Add(DeadSpan span) {
  auto added = std::make_shared<const DeadSpan>(std::move(span));
  const auto is_replaced = [&](const std::shared_ptr<const DeadSpan>& old) {
    return old == nullptr || (!(added->as_of < old->as_of) &&
                              (old->keys().Holds(added->begin) || added->keys().Holds(old->begin)));
  };
  const MutexLock lock(mutex_);
  auto* const place = std::find_if(spans_.begin(), spans_.end() - 1, is_replaced);
  *place = std::move(added);
  std::rotate(spans_.begin(), place, place + 1);
}

std::shared_ptr<const DeadSpan> DeadSpans::Find(std::string_view key, ReadPoint reader) const {
  const MutexLock lock(mutex_);
  for (const auto& span : spans_) {
    if (span == nullptr) break;
    if (span->as_of.sequence <= reader.sequence && span->as_of.time <= reader.time &&
        span->keys().Holds(key))
      return span;
  }
  return nullptr;
}

}  // namespace siftdb::internal
