#include "db/read/view_cursor.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace siftdb::internal {
namespace {

// Stepping over a few dead keys is cheaper than asking how many follow.
constexpr size_t kStepsBetweenLeaps = 8;
constexpr size_t kStepsWorthRemembering = 32;

bool LacksPrefix(const LiveTable& table, std::string_view prefix, const BlockAccess& access) {
  if (!table.properties().prefix_filter.has_value()) return false;
  const std::shared_ptr<const TableFilters> filters = table.filters();
  const std::optional<bool> answer =
      filters != nullptr ? filters->MayHavePrefix(prefix) : std::nullopt;
  if (answer.has_value()) access.Count(ReadEvent::kPrefixFilterCheck);
  if (answer == false) access.Count(ReadEvent::kPrefixFilterNegative);
  return answer == false;
}

// Also counts those of level 0.
absl::InlinedVector<Run, 8> RunsWithin(const Reading& reading, const KeyBounds& bounds,
                                       std::string_view prefix, size_t& level0_count) {
  const Version& version = *reading.view.version;
  absl::InlinedVector<Run, 8> runs(version.runs().begin(), version.runs().end());
  level0_count = version.levels()[0].size();
  if (bounds.lower.empty() && !bounds.upper.has_value()) return runs;
  for (Run& run : runs) {
    run = Within(run, bounds.keys());
    // Where the bounds take in two tables, each ends or starts with a key that has the prefix.
    if (run.size() == 1 && reading.use_filters && LacksPrefix(*run.front(), prefix, reading.access))
      run = {};
  }
  level0_count -= std::ranges::count_if(std::span(runs).first(level0_count), &Run::empty);
  return runs;
}

}  // namespace

ViewCursor::ViewCursor(std::shared_ptr<const View> view, const Reading& reading,
                       const ReadOptions& options)
    : view_(std::move(view)),
      moment_(reading.moment),
      bounds_(options),
      range_deletions_(view_->RangeDeletionsWith(view_->memtables)),
      merge_(view_->memtables, RunsWithin(reading, bounds_, options.prefix, level0_count_),
             reading.access) {}

void ViewCursor::Seek(std::string_view key) {
  CountSeek();
  target_ = std::max<std::string_view>(key, bounds_.lower);
  merge_.Seek(target_);
  Settle();
}

void ViewCursor::SeekBefore(std::optional<std::string_view> key) {
  CountSeek();
  if (!key.has_value() || (bounds_.upper.has_value() && *bounds_.upper < *key)) {
    merge_.SeekBefore(bounds_.upper);
  } else {
    merge_.SeekBefore(target_ = *key);
  }
  Settle();
}

void ViewCursor::Next() {
  if (merge_.direction() != Direction::kForward) [[unlikely]]
    return Seek(KeyAfter(key()));
  merge_.Advance();
  Settle();
}

void ViewCursor::Prev() {
  if (merge_.direction() != Direction::kBackward) [[unlikely]]
    return SeekBefore(key());
  merge_.Advance();
  Settle();
}

void ViewCursor::CountSeek() const {
  if (view_->version->runs().size() > 1)
    view_->counts->events.Add(ReadEvent::kLevel0Seek, level0_count_);
}

inline bool ViewCursor::IsPastBound() const {
  if (merge_.direction() == Direction::kBackward) return CompareKeys(key(), bounds_.lower) < 0;
  return bounds_.upper.has_value() && CompareKeys(key(), *bounds_.upper) >= 0;
}

inline bool ViewCursor::Resolve() {
  valid_ = false;
  if (!merge_.valid() || IsPastBound()) return true;
  resolution_.Start(key(), coverage_.At(key()).sequence);
  merge_.ForEachEntry([&](const Entry& entry) { return resolution_.Take(entry); },
                      moment_.sequence);
  if (resolution_.merging()) [[unlikely]]
    merge_.FailOn(resolution_.Finish());
  valid_ = resolution_.found();
  return valid_ || !merge_.valid();
}

void ViewCursor::Settle() {
  if (!Resolve()) [[unlikely]]
    PassDeadKeys();
}

void ViewCursor::PassDeadKeys() {
  first_dead_key_ = key();
  size_t steps = 0;
  bool leapt = false;
  do {
    if (++steps % kStepsBetweenLeaps != 0) {
      merge_.Advance();
    } else if (LeapOverKnownSpan()) {
      leapt = true;
    } else {
      const Coverage coverage = coverage_.At(key());
      merge_.Advance();
      if (coverage.sequence != Sequence{}) merge_.SkipTablesHiddenBy(coverage);
    }
  } while (!Resolve());
  view_->counts->events.Add(ReadEvent::kDeadKey, steps);
  if ((leapt || steps >= kStepsWorthRemembering) && status().ok()) RememberDeadSpan();
}

// Goes as far as the span, or to the nearest key in it that has been put since.
bool ViewCursor::LeapOverKnownSpan() {
  const std::shared_ptr<const DeadSpan> known = view_->notes->dead_spans.Find(key(), moment_);
  if (known == nullptr || known->as_of.sequence < view_->flushed_sequence) return false;
  const bool forward = merge_.direction() == Direction::kForward;
  std::optional<std::string_view> nearest;
  const auto consider = [&](std::string_view put) {
    const auto is_before = [&](std::string_view a, std::string_view b) {
      return forward ? a < b : b < a;
    };
    if (is_before(key(), put) && known->keys().Holds(put) &&
        (!nearest.has_value() || is_before(put, *nearest)))
      nearest = put;
  };
  for (const auto& memtable : view_->memtables) {
    if (!memtable->recent_puts().ForEachSince(known->as_of.sequence, consider)) return false;
  }

  if (!forward) {
    merge_.SeekBefore(nearest.has_value() ? KeyAfter(*nearest) : known->begin);
  } else if (const auto landing = nearest.has_value() ? nearest : known->keys().end) {
    merge_.Seek(*landing);
  } else {
    merge_.Stop();
  }
  return true;
}

// Tables outside the bounds were never looked at, so the span ends there at the latest.
void ViewCursor::RememberDeadSpan() const {
  // A read-only database's moment lies beyond what it has.
  const Moment as_of{std::min(moment_.sequence, view_->LastSequence(view_->memtables)),
                     moment_.time};
  if (merge_.direction() == Direction::kForward) {
    view_->notes->dead_spans.Add(
        {first_dead_key_, valid_ ? std::string(key()) : bounds_.upper, as_of});
  } else {
    view_->notes->dead_spans.Add(
        {valid_ ? KeyAfter(key()) : bounds_.lower, KeyAfter(first_dead_key_), as_of});
  }
}

}  // namespace siftdb::internal
