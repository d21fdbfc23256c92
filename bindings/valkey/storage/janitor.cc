#include "bindings/valkey/storage/janitor.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "bindings/valkey/status.h"

namespace siftdb::valkey {
namespace {

// The database keeps each range deletion in memory until it has compacted what lies under it, which
// for a few keys may take long. So those are deleted one by one. False if there are more, or that
// fails: a range can be deleted even when it is damaged or the disk is full.
bool DeleteFewKeys(DB& db, const std::string& begin, const std::string& end) {
  constexpr size_t kFewKeys = 256;
  WriteBatch batch;
  Iterator keys = db.NewIterator({.lower_bound = begin, .upper_bound = end, .fill_cache = false});
  for (keys.SeekToFirst(); keys.Valid() && batch.Count() < kFewKeys; keys.Next())
    batch.Delete(keys.key());
  return !keys.Valid() && keys.status().ok() && db.Write(batch, kUnlogged).ok();
}

void SortBySize(const DB& db, std::vector<IdRange>& ranges) {
  std::vector<std::pair<uint64_t, IdRange>> sized;
  sized.reserve(ranges.size());
  for (const IdRange ids : ranges) {
    const RangeSize size =
        db.ApproximateSize(MembersOf(ids.first), EndOf(ids.last)).value_or(RangeSize{});
    sized.emplace_back(size.bytes, ids);
  }
  std::ranges::sort(sized, {}, &std::pair<uint64_t, IdRange>::first);
  std::ranges::transform(sized, ranges.begin(), [](const auto& each) { return each.second; });
}

}  // namespace

Janitor::Janitor(DB& db, IdRegistry& ids, Pressure& pressure)
    : db_(db), ids_(ids), pressure_(pressure), thread_([this] { Run(); }) {}

Janitor::~Janitor() { Join(); }

void Janitor::Fill(std::shared_ptr<PendingCopy> copy) {
  const std::lock_guard lock(mutex_);
  copies_.push_back(std::move(copy));
  woken_.notify_one();
}

std::vector<std::shared_ptr<PendingCopy>> Janitor::copies() const {
  const std::lock_guard lock(mutex_);
  return copies_;
}

absl::Status Janitor::Stop() {
  Join();
  for (const std::shared_ptr<PendingCopy>& copy : copies()) SIFT_RETURN_IF_ERROR(copy->Finish());
  return DeleteReleased();
}

void Janitor::Run() {
  // Long enough for keys that are freed together to be deleted together.
  constexpr std::chrono::milliseconds kPause(200);
  std::unique_lock lock(mutex_);
  while (!is_stopping_) {
    lock.unlock();
    bool is_busy = false;
    Guarded([&] {
      is_busy = StepCopies();
      return DeleteReleased();
    }).IgnoreError();
    lock.lock();
    std::erase_if(copies_, [](const auto& copy) { return copy->is_over(); });
    if (!is_busy && !is_stopping_) woken_.wait_for(lock, kPause);
  }
}

void Janitor::Join() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    woken_.notify_one();
  }
  if (thread_.joinable()) thread_.join();
}

absl::Status Janitor::DeleteReleased() {
  const std::lock_guard lock(deletion_mutex_);
  std::vector<IdRange> released = ids_.TakeReleased();
  if (released.empty() && undeleted_.empty()) return absl::OkStatus();
  // Writes may resume midway, but single keys' tombstones would only fill the disk again.
  const bool needs_room = !db_.GetStats().write_error.ok();
  if (!released.empty()) {
    released.insert(released.end(), undeleted_.begin(), undeleted_.end());
    undeleted_ = ids_.Join(std::move(released));
    is_by_size_ = false;
  }
  // A full disk takes only so many deletions that free no whole table.
  if (needs_room && !std::exchange(is_by_size_, true)) {
    for (IdRange& ids : undeleted_) ids = ids_.Widen(ids);
    SortBySize(db_, undeleted_);
  }
  // On a full disk each write of ranges costs an attempt to resume, and has to fit in the reserve.
  constexpr size_t kRangesAtOnce = 1000;
  while (!undeleted_.empty()) {
    const size_t count = std::min(undeleted_.size(), kRangesAtOnce);
    WriteBatch ranges;
    for (const IdRange ids : std::span(undeleted_).last(count)) {
      const std::string begin = MembersOf(ids.first);
      const std::string end = EndOf(ids.last);
      if (needs_room || !DeleteFewKeys(db_, begin, end)) ranges.DeleteRange(begin, end);
    }
    if (ranges.Count() > 0) SIFT_RETURN_IF_ERROR(db_.Write(ranges));
    undeleted_.resize(undeleted_.size() - count);
  }
  return absl::OkStatus();
}

bool Janitor::StepCopies() {
  bool has_advanced = false;
  for (const std::shared_ptr<PendingCopy>& copy : copies()) {
    if (pressure_.is_high()) {
      std::this_thread::sleep_for(Pressure::kPause);
      pressure_.Measure();
      return true;
    }
    has_advanced |= copy->Step().ok();
    pressure_.NoteWrite(PendingCopy::kStepBytes);
  }
  return has_advanced;
}

}  // namespace siftdb::valkey
