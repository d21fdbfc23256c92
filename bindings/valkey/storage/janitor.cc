#include "bindings/valkey/storage/janitor.h"

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "bindings/valkey/status.h"

namespace siftdb::valkey {
namespace {

// The database keeps each range deletion in memory until it has compacted what lies under it, which
// for a few keys may take long. So those are deleted one by one, unless that fails: a range can be
// deleted even when it is damaged or the disk is full.
absl::Status DeleteCollections(DB& db, IdRange range) {
  constexpr size_t kFewKeys = 256;
  const std::string begin = MembersOf(range.first);
  const std::string end = EndOf(range.last);
  WriteBatch batch;
  Iterator keys = db.NewIterator({.lower_bound = begin, .upper_bound = end, .fill_cache = false});
  for (keys.SeekToFirst(); keys.Valid() && batch.Count() < kFewKeys; keys.Next())
    batch.Delete(keys.key());
  if (!keys.Valid() && keys.status().ok() && db.Write(batch, kUnlogged).ok())
    return absl::OkStatus();
  return db.DeleteRange(begin, end);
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
  const std::vector<IdRange> released = ids_.TakeReleased();
  undeleted_.insert(undeleted_.end(), released.rbegin(), released.rend());
  for (; !undeleted_.empty(); undeleted_.pop_back())
    SIFT_RETURN_IF_ERROR(DeleteCollections(db_, undeleted_.back()));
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
