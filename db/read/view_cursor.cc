#include "db/read/view_cursor.h"

#include <algorithm>

namespace siftdb::internal {
namespace {

absl::InlinedVector<Run, 8> RunsWithin(const Version& version, const KeyBounds& bounds) {
  absl::InlinedVector<Run, 8> runs(version.runs().begin(), version.runs().end());
  if (bounds.lower.empty() && !bounds.upper.has_value()) return runs;
  for (Run& run : runs) run = Within(run, bounds.lower, bounds.upper);
  return runs;
}

}  // namespace

KeyBounds::KeyBounds(const ReadOptions& options)
    : lower(std::max(options.lower_bound.value_or(""), options.prefix)),
      upper(options.upper_bound) {
  // The keys that start with "ab\xff" end at "ac"; those that start with "\xff" never do.
  const size_t last = options.prefix.find_last_not_of('\xff');
  if (last == std::string::npos) return;
  std::string after_prefix = options.prefix.substr(0, last + 1);
  ++after_prefix.back();
  if (!upper.has_value() || after_prefix < *upper) upper = std::move(after_prefix);
}

ViewCursor::ViewCursor(std::shared_ptr<const View> view, const ReadSettings& settings,
                       KeyBounds bounds)
    : view_(std::move(view)),
      limit_(settings.limit),
      bounds_(std::move(bounds)),
      merge_(view_->memtables, RunsWithin(*view_->version, bounds_), settings.access) {}

void ViewCursor::Seek(std::string_view key) {
  target_ = std::max<std::string_view>(key, bounds_.lower);
  merge_.Seek(target_);
  Settle();
}

void ViewCursor::SeekBefore(std::optional<std::string_view> key) {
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

bool ViewCursor::IsPastBound() const {
  if (merge_.direction() == Direction::kBackward) return CompareKeys(key(), bounds_.lower) < 0;
  return bounds_.upper.has_value() && CompareKeys(key(), *bounds_.upper) >= 0;
}

void ViewCursor::Settle() {
  valid_ = false;
  for (; merge_.valid() && !IsPastBound(); merge_.Advance()) {
    merge_.ForEachEntry([&](const Entry& entry) {
      if (entry.sequence > limit_) return true;
      valid_ = entry.kind == EntryKind::kValue;
      value_ = entry.value;
      return false;
    });
    if (valid_) return;
  }
}

}  // namespace siftdb::internal
