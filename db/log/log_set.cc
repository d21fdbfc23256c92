#include "db/log/log_set.h"

#include <algorithm>
#include <cassert>

#include "util/base/status.h"

namespace siftdb::internal {
namespace {

ListedLog Listing(const LogWriter& log) { return {log.name().number, log.id(), std::nullopt}; }

ListedLog SealedListing(const LogWriter& log) {
  return {log.name().number, log.id(), log.size_bytes()};
}

}  // namespace

absl::Status LogSet::Append(Sequence first, std::string_view changes) {
  has_unsynced_writes_ = true;
  return AppendRecord(LogRecordType::kBatch, Raw(first), changes);
}

absl::Status LogSet::Sync() {
  if (!std::exchange(has_unsynced_writes_, false)) return absl::OkStatus();
  for (const OlderLog& older : Older()) {
    const MutexLock lock(older_writers_mutex_);
    SIFTDB_RETURN_IF_ERROR(older.writer->Sync());
  }
  SIFTDB_RETURN_IF_ERROR(live_->Sync());
  counters_.Add(LogEvent::kSync);
  return AppendRecord(LogRecordType::kSyncMark, 0, {});
}

absl::Status LogSet::Rotate(Sequence last) {
  const uint64_t size_bytes = live_->size_bytes();
  std::string synced_bytes;
  AppendVarint(synced_bytes, live_->synced_bytes());
  {
    const MutexLock lock(mutex_);
    assert(spare_ != nullptr);
    older_.push_back({std::exchange(live_, std::move(spare_)), last, size_bytes});
  }
  return AppendRecord(LogRecordType::kLink, size_bytes, synced_bytes);
}

Sequence LogSet::EndOfExcess(size_t max_count, uint64_t max_bytes) const {
  const MutexLock lock(mutex_);
  uint64_t bytes = 0;
  for (size_t count = 1; count <= older_.size(); ++count) {
    const OlderLog& log = older_[older_.size() - count];
    bytes += log.size_bytes;
    if (count > max_count || bytes > max_bytes) return log.last_sequence;
  }
  return {};
}

bool LogSet::has_spare() const {
  const MutexLock lock(mutex_);
  return spare_ != nullptr;
}

absl::Status LogSet::MakeSpare() {
  SIFTDB_ASSIGN_OR_RETURN(auto spare, NewLog());
  SIFTDB_RETURN_IF_ERROR(
      manifest_.Update([&](ManifestState& state) { state.logs.push_back(Listing(*spare)); }));
  const MutexLock lock(mutex_);
  spare_ = std::move(spare);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<ListedLog>> LogSet::SealOlder(Sequence after, Sequence through) {
  std::vector<ListedLog> sealed;
  for (const OlderLog& older : Older()) {
    if (older.last_sequence > after) {
      const MutexLock lock(older_writers_mutex_);
      SIFTDB_RETURN_IF_ERROR(older.writer->Finish());
      sealed.push_back(SealedListing(*older.writer));
    }
    if (older.last_sequence >= through) break;
  }
  return sealed;
}

std::vector<FileNumber> LogSet::CoveredBy(Sequence flushed) const {
  std::vector<FileNumber> covered;
  const MutexLock lock(mutex_);
  for (const OlderLog& log : older_) {
    if (log.last_sequence <= flushed) covered.push_back(log.writer->name().number);
  }
  return covered;
}

void LogSet::Retire(std::span<const FileNumber> covered) {
  // Outside the lock: freeing a large file's pages takes milliseconds.
  std::vector<std::shared_ptr<LogWriter>> retired;
  {
    const MutexLock lock(mutex_);
    while (!older_.empty() &&
           std::ranges::count(covered, older_.front().writer->name().number) > 0) {
      retired.push_back(std::move(older_.front().writer));
      older_.erase(older_.begin());
    }
  }
  // A file that stays is only clutter, and the next open removes it.
  for (const auto& log : retired) directory_.Remove(log->name().ToString()).IgnoreError();
}

absl::Status LogSet::Restart() {
  SIFTDB_ASSIGN_OR_RETURN(auto live, NewLog());
  SIFTDB_ASSIGN_OR_RETURN(auto spare, NewLog());
  SIFTDB_RETURN_IF_ERROR(manifest_.Update([&](ManifestState& state) {
    state.logs = {Listing(*live), Listing(*spare)};
  }));
  live_ = std::move(live);
  const MutexLock lock(mutex_);
  spare_ = std::move(spare);
  older_.clear();
  return absl::OkStatus();
}

absl::Status LogSet::SealAll() {
  if (live_ == nullptr) return absl::OkStatus();
  std::vector<std::shared_ptr<LogWriter>> logs;
  for (const OlderLog& older : Older()) logs.push_back(older.writer);
  logs.push_back(std::move(live_));
  {
    const MutexLock lock(mutex_);
    if (spare_ != nullptr) logs.push_back(std::move(spare_));
    older_.clear();
  }
  std::vector<ListedLog> sealed;
  for (const auto& log : logs) {
    SIFTDB_RETURN_IF_ERROR(log->Finish());
    sealed.push_back(SealedListing(*log));
  }
  return manifest_.Update([&](ManifestState& state) { state.logs = sealed; });
}

absl::StatusOr<std::unique_ptr<LogWriter>> LogSet::NewLog() {
  return LogWriter::Create(directory_, manifest_.NewFileName(FileKind::kLog), mode_);
}

absl::Status LogSet::AppendRecord(LogRecordType type, uint64_t number, std::string_view body) {
  const uint64_t start = live_->size_bytes();
  SIFTDB_RETURN_IF_ERROR(live_->Append(type, number, body));
  counters_.Add(LogEvent::kByte, live_->size_bytes() - start);
  return absl::OkStatus();
}

std::vector<LogSet::OlderLog> LogSet::Older() const {
  const MutexLock lock(mutex_);
  return older_;
}

}  // namespace siftdb::internal
