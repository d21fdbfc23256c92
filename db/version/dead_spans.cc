#include "db/version/dead_spans.h"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

namespace siftdb::internal {
namespace {

// A flush may cut any span this often. Further cuts share a budget, since a span that is being
// filled again would fall into pieces too short to be of use. It follows the flush's size, and also
// the dead keys, or each small flush could make the next reader walk them all.
constexpr size_t kFreeCuts = 4;
constexpr size_t kDeadKeysPerPiece = 8 * DeadSpans::kMinKeys;

// Even the smallest family may keep this many.
constexpr size_t kLeastSpanLimit = 16;

size_t MemoryOf(const DeadSpan& span) {
  constexpr size_t kSetNodeBytes = 4 * sizeof(void*);
  return kSetNodeBytes + sizeof(span) + span.begin.size() + (span.end ? span.end->size() : 0);
}

bool EndsAfter(const DeadSpan& span, std::string_view key) {
  return !span.end.has_value() || CompareKeys(key, *span.end) < 0;
}

// The same keys, in order and with no overlap.
std::vector<KeyRange> Disjoint(std::vector<KeyRange> ranges) {
  std::ranges::sort(ranges, {}, &KeyRange::smallest);
  std::vector<KeyRange> joined;
  for (const KeyRange& range : ranges) {
    if (!joined.empty() && joined.back().Overlaps(range)) {
      joined.back() = joined.back().Joined(range);
    } else {
      joined.push_back(range);
    }
  }
  return joined;
}

// The stretches of `span` that may have been written since, in order of their first keys. After
// `most` single keys, all the rest of a memtable's are one stretch. `ingested` are disjoint.
std::vector<KeyRange> WrittenInto(const DeadSpan& span, Memtables memtables,
                                  std::span<const KeyRange> ingested, size_t most) {
  std::vector<KeyRange> written;
  for (const auto& memtable : memtables) {
    std::string next = span.begin;
    const auto nearest = [&](Direction direction) {
      return memtable->FirstWrittenAfter(span.through, {next, span.keys().end}, direction);
    };
    while (const std::optional<std::string_view> key = nearest(Direction::kForward)) {
      written.push_back({*key, written.size() < most ? *key : *nearest(Direction::kBackward)});
      next = KeyAfter(written.back().largest);
    }
  }
  for (auto range =
           std::ranges::lower_bound(ingested, std::string_view(span.begin), {}, &KeyRange::largest);
       range != ingested.end() && EndsAfter(span, range->smallest); ++range)
    written.push_back(*range);
  std::ranges::sort(written, {}, &KeyRange::smallest);
  return written;
}

}  // namespace

void DeadSpans::Add(const DeadSpan& span, size_t most_dead_keys) {
  const MutexLock lock(mutex_);
  PruneLocked(most_dead_keys);
  const auto layer =
      std::ranges::find_if(layers_, [&](const Layer& each) { return !HasNewer(each, span); });
  Overwrite(layer != layers_.end() ? *layer : layers_.emplace_back(), span);
}

std::optional<DeadSpan> DeadSpans::Find(std::string_view key, const Vantage& reader,
                                        Sequence flushed) const {
  const MutexLock lock(mutex_);
  for (const Layer& layer : layers_) {
    const auto span = FirstReaching(layer, key);
    if (span != layer.end() && span->begin <= key && reader.HasReached(span->from) &&
        span->through >= std::min(flushed, reader.sequence))
      return *span;
  }
  return std::nullopt;
}

std::vector<std::string> DeadSpans::BeginsWithin(const KeyRange& range) const {
  const MutexLock lock(mutex_);
  std::vector<std::string> begins;
  if (layers_.empty()) return begins;
  const Layer& layer = layers_.front();
  for (auto span = layer.lower_bound(range.smallest);
       span != layer.end() && span->begin <= range.largest; ++span)
    begins.push_back(span->begin);
  return begins;
}

void DeadSpans::CarryOver(Sequence from, Sequence to, Memtables leaving,
                          std::span<const KeyRange> ingested, size_t most_dead_keys) {
  const std::vector<KeyRange> ranges = Disjoint({ingested.begin(), ingested.end()});
  const MutexLock lock(mutex_);
  size_t cut_budget = std::max(most_dead_keys / kDeadKeysPerPiece, span_count_) - span_count_;
  for (const auto& memtable : leaving) cut_budget += memtable->key_count() / kMinKeys;
  for (Layer& layer : layers_) {
    for (auto next = layer.cbegin(); next != layer.cend();) {
      if (next->through < from || next->through >= to) {
        ++next;
        continue;
      }
      const auto written = WrittenInto(*next, leaving, ranges, kFreeCuts + cut_budget);
      cut_budget -= std::min(cut_budget, written.size() - std::min(written.size(), kFreeCuts));
      DeadSpan rest = Remove(layer, next);
      rest.through = to;
      for (const KeyRange& cut : written) {
        if (rest.begin < cut.smallest)
          Insert(layer, next, {rest.begin, std::string(cut.smallest), rest.from, to});
        rest.begin = std::max(rest.begin, KeyAfter(cut.largest));
      }
      if (EndsAfter(rest, rest.begin)) Insert(layer, next, std::move(rest));
    }
  }
}

void DeadSpans::Prune(size_t most_dead_keys) {
  const MutexLock lock(mutex_);
  PruneLocked(most_dead_keys);
}

// The limit is twice the count of spans that could be of use to the present. So most of those that
// are dropped describe keys that are gone, and finding the others again costs less than they did.
void DeadSpans::PruneLocked(size_t most_dead_keys) {
  if (span_count_ <= kLeastSpanLimit + 2 * most_dead_keys / kMinKeys &&
      memory_bytes() < kMaxHintBytes)
    return;
  layers_.clear();
  span_count_ = 0;
  memory_bytes_ = 0;
}

DeadSpans::Layer::const_iterator DeadSpans::FirstReaching(const Layer& layer,
                                                          std::string_view key) {
  const auto after = layer.upper_bound(key);
  return after != layer.begin() && EndsAfter(*std::prev(after), key) ? std::prev(after) : after;
}

bool DeadSpans::HasNewer(const Layer& layer, const DeadSpan& span) {
  const auto age = [](const DeadSpan& of) {
    return std::tie(of.through, of.from.version, of.from.time);
  };
  for (auto old = FirstReaching(layer, span.begin);
       old != layer.end() && EndsAfter(span, old->begin); ++old) {
    if (age(*old) > age(span)) return true;
  }
  return false;
}

// What older spans say of the keys on either side stays.
void DeadSpans::Overwrite(Layer& layer, const DeadSpan& span) {
  auto next = FirstReaching(layer, span.begin);
  while (next != layer.end() && EndsAfter(span, next->begin)) {
    DeadSpan old = Remove(layer, next);
    if (old.begin < span.begin) Insert(layer, next, {old.begin, span.begin, old.from, old.through});
    if (span.end.has_value() && EndsAfter(old, *span.end)) {
      old.begin = *span.end;
      Insert(layer, next, std::move(old));
      --next;
    }
  }
  Insert(layer, next, span);
}

void DeadSpans::Insert(Layer& layer, Layer::const_iterator before, DeadSpan span) {
  const size_t bytes = MemoryOf(*layer.insert(before, std::move(span)));
  ++span_count_;
  memory_bytes_.store(memory_bytes() + bytes, std::memory_order_relaxed);
}

DeadSpan DeadSpans::Remove(Layer& layer, Layer::const_iterator& place) {
  --span_count_;
  memory_bytes_.store(memory_bytes() - MemoryOf(*place), std::memory_order_relaxed);
  return std::move(layer.extract(place++).value());
}

}  // namespace siftdb::internal
