#include "db/read/db_iterator.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "db/files/live_table.h"
#include "db/version/dead_spans.h"
#include "db/version/run.h"
#include "db/version/version.h"
#include "table/format/table_filters.h"
#include "table/read/block_access.h"
#include "util/fs/read_queue.h"
#include "util/kv/key.h"

namespace siftdb::internal {
namespace {

bool LacksPrefix(const LiveTable& table, std::string_view prefix, const BlockAccess& access) {
  if (!table.properties().prefix_filter.has_value()) return false;
  const std::shared_ptr<const TableFilters> filters = table.handle()->filters();
  const std::optional<bool> answer =
      filters != nullptr ? filters->MayHavePrefix(prefix) : std::nullopt;
  if (answer.has_value()) access.Count(ReadEvent::kPrefixFilterCheck);
  if (answer == false) access.Count(ReadEvent::kPrefixFilterNegative);
  return answer == false;
}

// Also counts those of level 0.
absl::InlinedVector<Run, 8> RunsWithin(const ReadContext& context, const KeyBounds& bounds,
                                       size_t& level0_count) {
  const Version& version = *context.state.version;
  absl::InlinedVector<Run, 8> runs = version.TablesOfEachRun();
  level0_count = version.level0().size();
  if (bounds.lower.empty() && !bounds.upper.has_value()) return runs;
  const std::string_view prefix = bounds.SharedPrefix();
  for (Run& run : runs) {
    run = Within(run, bounds.keys());
    // Where the bounds take in two tables, each ends or starts with a key that has the prefix.
    if (run.size() == 1 && context.use_filters && LacksPrefix(*run.front(), prefix, context.access))
      run = {};
  }
  level0_count -= std::ranges::count_if(std::span(runs).first(level0_count), &Run::empty);
  return runs;
}

}  // namespace

DbIterator::DbIterator(std::shared_ptr<const ReadState> state, const ReadContext& context,
                       const ReadOptions& options)
    : state_(std::move(state)),
      point_(context.point),
      access_(context.access),
      bounds_(options),
      range_tombstones_(state_->RangeTombstonesWith(state_->memtables)),
      merge_(state_->memtables, RunsWithin(context, bounds_, level0_count_), context.access,
             {&range_tombstones_, point_.sequence}) {}

void DbIterator::Seek(std::string_view key) {
  BeginSeek();
  target_ = std::max<std::string_view>(key, bounds_.lower);
  merge_.Seek(target_);
  Settle();
}

void DbIterator::SeekBefore(std::optional<std::string_view> key) {
  BeginSeek();
  if (!key.has_value() || (bounds_.upper.has_value() && *bounds_.upper < *key)) {
    merge_.SeekBefore(bounds_.upper);
  } else {
    merge_.SeekBefore(target_ = *key);
  }
  Settle();
}

// A scan's whole step, in one function: calls took a tenth of its time. What is rare stays out.
[[gnu::flatten]] void DbIterator::Step(Direction direction) {
  if (merge_.direction() != direction) [[unlikely]]
    return Turn(direction);
  merge_.Advance();
  Settle();
}

[[gnu::noinline]] void DbIterator::Turn(Direction direction) {
  direction == Direction::kForward ? Seek(KeyAfter(key())) : SeekBefore(key());
}

// The more values it has asked for, the further it is likely to go.
void DbIterator::ReadValuesAhead() {
  constexpr size_t kLoadsBeforeReadingAhead = 3;
  if (++loads_since_seek_ < kLoadsBeforeReadingAhead) return;
  if (scout_ == nullptr) {
    const ReadOptions bounds{.lower_bound = bounds_.lower, .upper_bound = bounds_.upper};
    // Or the cache would take this iterator's request for a block as the second.
    const BlockAccess looking{std::min(access_.cache_use, CacheUse::kLookOnly), access_.counters};
    const ReadContext context{*state_, point_, looking, /*use_filters=*/false};
    scout_ = std::make_unique<Scout>(std::make_unique<DbIterator>(state_, context, bounds));
  }
  DbIterator& scout = *scout_->iterator;
  const bool is_forward = merge_.direction() == Direction::kForward;
  const bool is_new = loads_since_seek_ == kLoadsBeforeReadingAhead;
  if (!is_new && (!scout.valid() || (is_forward ? key() < scout.key() : key() > scout.key())))
    return;
  if (is_new || scout.key() != key())
    is_forward ? scout.Seek(key()) : scout.SeekBefore(KeyAfter(key()));

  ValueReadAhead& values = scout_->values;
  values.Clear();
  for (size_t left = std::min(2 * loads_since_seek_, ReadQueue::kMaxReads);
       left > 0 && scout.valid() && !values.is_full(); --left) {
    if (const std::optional<ValueRef>& ref = scout.get_.unread()) values.Add(scout.key(), *ref);
    is_forward ? scout.Next() : scout.Prev();
  }
  values.Read();
}

std::string_view DbIterator::LoadValue() {
  if (BlockLease lease; const auto cached = get_.FindCached(access_, lease)) {
    cached_value_ = lease.Keep();
    value_scan_.hit_bytes += cached->size();
    merge_.FailOn(get_.LoadFrom(*cached));
  } else {
    ReadValuesAhead();
    merge_.FailOn(get_.Load({access_.cache_use, access_.counters, &value_scan_},
                            scout_ != nullptr ? scout_->values.RecordOf(*get_.unread()) : ""));
  }
  valid_ = merge_.valid();
  return valid_ ? get_.value() : std::string_view();
}

void DbIterator::BeginSeek() {
  loads_since_seek_ = 0;
  value_scan_ = {};
  if (state_->version->runs().size() > 1)
    state_->counts->events.Add(ReadEvent::kLevel0Seek, level0_count_);
}

inline bool DbIterator::IsPastBound(std::string_view key) const {
  if (merge_.direction() == Direction::kBackward) return CompareKeys(key, bounds_.lower) < 0;
  return bounds_.upper.has_value() && CompareKeys(key, *bounds_.upper) >= 0;
}

inline bool DbIterator::Resolve() {
  valid_ = false;
  if (!merge_.valid() || IsPastBound(merge_.key())) return true;
  get_.Start(merge_.key(), coverage_.At(merge_.key()).sequence);
  merge_.ForEachEntry([&](const Entry& entry) { return get_.Take(entry); }, point_.sequence);
  if (get_.merging()) [[unlikely]]
    ApplyOperands();
  valid_ = get_.found();
  return valid_ || !merge_.valid();
}

[[gnu::noinline]] void DbIterator::ApplyOperands() { merge_.FailOn(get_.Finish()); }

void DbIterator::Settle() {
  if (!Resolve()) [[unlikely]]
    PassDeadKeys();
}

[[gnu::noinline]] void DbIterator::PassDeadKeys() {
  first_dead_key_ = key();
  size_t steps = 0;
  size_t leaps = 0;
  size_t next_try = steps_before_leap_;
  do {
    if (++steps < next_try) {
      merge_.Advance();
    } else if (LeapOverKnownSpan()) {
      ++leaps;
      // One long stretch is a sign of more, but only a walk can show that they have become short.
      steps_before_leap_ = steps_before_leap_ > 2 ? steps_before_leap_ / 2 : kMostStepsBeforeLeap;
      next_try = steps + steps_before_leap_;
    } else {
      next_try = steps + kMostStepsBeforeLeap;
      const Coverage coverage = coverage_.At(key());
      // Not sooner, so that what is leapt over is also remembered for after the flush.
      if (steps >= DeadSpans::kMinKeys && LeapOverRangeTombstone(coverage)) continue;
      merge_.Advance();
      if (coverage.sequence != Sequence{}) merge_.SkipTablesHiddenBy(coverage);
    }
  } while (!Resolve());
  state_->counts->events.Add(ReadEvent::kDeadKey, steps);
  if (leaps == 0) steps_before_leap_ = kMostStepsBeforeLeap;
  // After a leap, the span is renewed as soon as that will save the next reader a few steps.
  const size_t least_steps = leaps > 0 ? 2 * kMostStepsBeforeLeap : DeadSpans::kMinKeys;
  if ((leaps > 1 || steps >= least_steps) && status().ok()) RememberDeadSpan();
}

// The point may lie far beyond the family's last write.
Sequence DbIterator::LastSeenSequence() const {
  return std::min(point_.sequence, state_->LastSequence(state_->memtables));
}

bool DbIterator::LeapOverKnownSpan() {
  const DeadSpans& spans = state_->hints->dead_spans;
  if (spans.empty()) return false;
  const std::optional<DeadSpan> known = spans.Find(
      key(), {LastSeenSequence(), point_.time, state_->version_number}, state_->flushed_sequence);
  if (!known.has_value()) return false;
  get_.RelyOnExpiry(known->from.time);
  Leap(known->keys(), known->through);
  return true;
}

bool DbIterator::LeapOverRangeTombstone(const Coverage& coverage) {
  if (coverage.sequence <= state_->flushed_sequence) return false;
  Leap(coverage, coverage.sequence);
  return true;
}

// Goes to the end of `dead`, or to the nearest key in it that has been written since.
void DbIterator::Leap(KeySpan dead, Sequence through) {
  const bool forward = merge_.direction() == Direction::kForward;
  const std::string passed = forward ? KeyAfter(key()) : std::string(key());
  KeySpan ahead = forward ? KeySpan{passed, dead.end} : KeySpan{dead.begin, passed};
  std::string after_written;
  for (const auto& memtable : state_->memtables) {
    if (through >= point_.sequence) break;
    const auto written = memtable->FirstWrittenAfter(through, ahead, merge_.direction());
    if (!written.has_value()) continue;
    if (forward) {
      ahead.end = written;
    } else {
      ahead.begin = after_written = KeyAfter(*written);
    }
  }
  if (!forward) {
    merge_.SeekBefore(ahead.begin);
  } else if (ahead.end.has_value()) {
    merge_.Seek(*ahead.end);
  } else {
    merge_.Stop();
  }
}

// Tables outside the bounds were never looked at, so the span ends there at the latest.
void DbIterator::RememberDeadSpan() const {
  const Vantage from{LastSeenSequence(), get_.last_expiry(), state_->version_number};
  const DeadSpan span = merge_.direction() == Direction::kForward
                            ? DeadSpan{first_dead_key_, valid_ ? std::string(key()) : bounds_.upper,
                                       from, from.sequence}
                            : DeadSpan{valid_ ? KeyAfter(key()) : bounds_.lower,
                                       KeyAfter(first_dead_key_), from, from.sequence};
  state_->hints->dead_spans.Add(span, state_->MostDeadKeys());
}

}  // namespace siftdb::internal
