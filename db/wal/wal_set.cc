#include "db/wal/wal_set.h"

#include <algorithm>
#include <cassert>
#include <cerrno>
#include <string>
#include <utility>

#include "util/base/coding.h"
#include "util/base/status.h"

namespace siftdb::internal {

absl::Status WalSet::Append(WalRecordType type, Sequence first, std::string_view body) {
  // The part that fits would hold the disk until the next flush, and leave no room for that.
  constexpr size_t kLeastCheckedBytes = 128 << 10;
  if (body.size() >= kLeastCheckedBytes && body.size() > FreeBytes()) [[unlikely]]
    return live_->Fail(SystemError(ENOSPC, "write", directory_.path() / live_->name().ToString()));
  has_unsynced_writes_ = true;
  return AppendRecord(type, Raw(first), body);
}

absl::Status WalSet::Sync() {
  if (!has_unsynced_writes_) return absl::OkStatus();
  SIFTDB_ASSIGN_OR_RETURN(const StartedSync sync, StartSync());
  SIFTDB_RETURN_IF_ERROR(AwaitSync(sync));
  return MarkSynced(sync);
}

absl::StatusOr<WalSet::StartedSync> WalSet::StartSync() {
  SIFTDB_ASSIGN_OR_RETURN(const uint64_t size_bytes, live_->StartSync());
  value_bytes_before_sync_ = value_bytes_since_sync_.exchange(0);
  return StartedSync{live_->name().number, live_, live_values(), size_bytes};
}

absl::Status WalSet::AwaitSync(const StartedSync& sync) {
  for (const OlderWal& older : Unfinished()) {
    SIFTDB_RETURN_IF_ERROR(older.values->Sync());
    SIFTDB_RETURN_IF_ERROR(older.writer->Sync());
  }
  SIFTDB_RETURN_IF_ERROR(sync.values->Sync());
  const std::shared_ptr<WalWriter> writer = sync.writer.lock();
  return writer != nullptr ? writer->AwaitSync(sync.size_bytes) : absl::OkStatus();
}

absl::Status WalSet::MarkSynced(const StartedSync& sync) {
  if (sync.size_bytes == live_->size_bytes()) has_unsynced_writes_ = false;
  counters_.Add(WalCount::kSync);
  return AppendRecord(WalRecordType::kSyncMark, 0, {});
}

absl::Status WalSet::Rotate(Sequence last) {
  const uint64_t size_bytes = live_->size_bytes();
  const uint64_t unsynced_bytes = size_bytes - live_->synced_bytes();
  std::string synced_bytes;
  AppendVarint(synced_bytes, live_->synced_bytes());
  {
    const MutexLock lock(mutex_);
    assert(spare_ != nullptr);
    older_.push_back({std::exchange(live_, std::move(spare_)),
                      std::exchange(live_values_, std::make_shared<ValueLog>()), last,
                      size_bytes + std::exchange(live_value_bytes_, 0)});
    has_spare_ = false;
  }
  committed_bytes_ = kWalHeaderBytes;
  SIFTDB_RETURN_IF_ERROR(AppendRecord(WalRecordType::kLink, size_bytes, synced_bytes));
  // Only now, so that a log which gets no write reserves no space.
  live_->ContinueBurst(unsynced_bytes);
  return absl::OkStatus();
}

bool WalSet::IsShort() const {
  constexpr uint64_t kShortBytes = 256 << 10;
  return live_bytes() <= kShortBytes && Unfinished().empty();
}

Sequence WalSet::EndOfExcess(size_t max_count, uint64_t max_bytes) const {
  const MutexLock lock(mutex_);
  uint64_t bytes = 0;
  for (size_t count = 1; count <= older_.size(); ++count) {
    const OlderWal& wal = older_[older_.size() - count];
    bytes += wal.size_bytes;
    if (count > max_count || bytes > max_bytes) return wal.last_sequence;
  }
  return {};
}

std::shared_ptr<ValueLog> WalSet::live_values() const {
  const MutexLock lock(mutex_);
  return live_values_;
}

absl::StatusOr<std::unique_ptr<WalWriter>> WalSet::Create() {
  return WalWriter::Create(directory_, file_numbers_.NewName(FileKind::kWal), mode_);
}

void WalSet::SetSpare(std::unique_ptr<WalWriter> spare) {
  const MutexLock lock(mutex_);
  spare_ = std::move(spare);
  has_spare_ = true;
}

absl::StatusOr<std::vector<WalMetadata>> WalSet::FinishOlder(Sequence after, Sequence through) {
  std::vector<WalMetadata> finished;
  for (const OlderWal& older : Unfinished()) {
    if (older.last_sequence > after) {
      SIFTDB_RETURN_IF_ERROR(older.values->Finish());
      SIFTDB_RETURN_IF_ERROR(older.writer->Finish());
      finished.push_back(older.writer->Metadata());
    }
    if (older.last_sequence >= through) break;
  }
  const MutexLock lock(mutex_);
  for (const WalMetadata& wal : finished) finished_.insert(wal.number);
  return finished;
}

std::optional<Sequence> WalSet::EndOfTooManyUnfinished() const {
  constexpr size_t kMaxUnfinished = 8;
  const std::vector<OlderWal> unfinished = Unfinished();
  if (unfinished.size() <= kMaxUnfinished) return std::nullopt;
  return unfinished[unfinished.size() - kMaxUnfinished - 1].last_sequence;
}

std::vector<KeptWal> WalSet::CoveredBy(Sequence flushed) const {
  std::vector<KeptWal> covered;
  const MutexLock lock(mutex_);
  for (auto wal = older_.begin(); wal != older_.end() && wal->last_sequence <= flushed; ++wal) {
    const WalWriter& writer = *wal->writer;
    covered.push_back({writer.name().number, writer.id(), writer.size_bytes(), wal->last_sequence});
  }
  return covered;
}

std::vector<KeptWal> WalSet::All(Sequence visible) const {
  std::vector<KeptWal> all = live_ != nullptr ? CoveredBy(kMaxSequence) : inherited_.wals;
  if (live_ != nullptr) {
    all.push_back({live_->name().number, live_->id(), committed_bytes_, visible});
  } else if (!all.empty() && visible > inherited_.visible) {
    all.back().last = visible;  // deletions on a full disk
  }
  return all;
}

std::optional<Sequence> WalSet::EndOfWalWith(Sequence sequence) const {
  const MutexLock lock(mutex_);
  const auto wal = std::ranges::lower_bound(older_, sequence, {}, &OlderWal::last_sequence);
  return wal != older_.end() ? std::optional(wal->last_sequence) : std::nullopt;
}

absl::Status WalSet::Secure(const KeptWal& wal) {
  std::shared_ptr<WalWriter> writer;
  {
    const MutexLock lock(mutex_);
    for (const OlderWal& older : older_) {
      if (older.writer->name().number == wal.number) writer = older.writer;
    }
  }
  if (writer != nullptr) return writer->Finish();
  // It is a restart, and so no writer is running.
  if (live_ == nullptr && !inherited_.unsealed.contains(wal.number)) return absl::OkStatus();
  if (live_ != nullptr && live_->name().number == wal.number) {
    if (live_->synced_bytes() >= wal.size_bytes) return absl::OkStatus();
    SIFTDB_RETURN_IF_ERROR(live_->sync_failure());
  }
  return SyncFiles({&wal.number, 1});
}

void WalSet::Retire(std::span<const KeptWal> retired, std::span<const FileNumber> needless) {
  const MutexLock lock(mutex_);
  for (const KeptWal& wal : retired) {
    if (older_.empty() || older_.front().writer->name().number != wal.number) continue;
    finished_.erase(finished_.begin(), finished_.upper_bound(wal.number));
    retired_.push_back(std::move(older_.front().writer));
    older_.pop_front();
  }
  needless_.insert(needless_.end(), needless.begin(), needless.end());
}

void WalSet::RemoveRetired() {
  std::vector<std::shared_ptr<WalWriter>> retired;
  std::vector<FileNumber> needless;
  {
    const MutexLock lock(mutex_);
    retired.swap(retired_);
    needless.swap(needless_);
  }
  // A file that stays is only clutter, and the next open removes it.
  for (const FileNumber number : needless) directory_.Remove(NameOf(number)).IgnoreError();
}

void WalSet::Restart(std::unique_ptr<WalWriter> live, std::unique_ptr<WalWriter> spare) {
  committed_bytes_ = kWalHeaderBytes;
  live_ = std::move(live);
  sync_failure_ = absl::OkStatus();
  SetSpare(std::move(spare));
  const MutexLock lock(mutex_);
  live_values_ = std::make_shared<ValueLog>();
  live_value_bytes_ = 0;
  older_.clear();
  finished_.clear();
}

absl::StatusOr<std::vector<WalMetadata>> WalSet::FinishAll() {
  SIFTDB_RETURN_IF_ERROR(sync_failure_);
  for (const OlderWal& older : Unfinished()) SIFTDB_RETURN_IF_ERROR(older.values->Finish());
  SIFTDB_RETURN_IF_ERROR(live_values()->Finish());
  std::vector<std::shared_ptr<WalWriter>> wals;
  {
    const MutexLock lock(mutex_);
    for (const OlderWal& older : std::exchange(older_, {})) wals.push_back(older.writer);
    if (live_ != nullptr) wals.push_back(std::move(live_));
    if (spare_ != nullptr) wals.push_back(std::move(spare_));
  }
  std::vector<WalMetadata> finished;
  for (const auto& wal : wals) {
    SIFTDB_RETURN_IF_ERROR(wal->Finish());
    finished.push_back(wal->Metadata());
  }
  return finished;
}

absl::Status WalSet::SyncFiles(std::span<const FileNumber> numbers) {
  if (live_ != nullptr) SIFTDB_RETURN_IF_ERROR(live_->sync_failure());
  for (const OlderWal& older : Unfinished()) SIFTDB_RETURN_IF_ERROR(older.writer->sync_failure());
  RewriteInherited();
  for (const FileNumber number : numbers) {
    if (sync_failure_.ok()) sync_failure_ = directory_.SyncFile(NameOf(number));
  }
  return sync_failure_;
}

void WalSet::RewriteInherited() {
  if (live_ != nullptr || std::exchange(has_rewritten_inherited_, true)) return;
  for (const FileNumber number : inherited_.unsealed)
    sync_failure_.Update(UnlessOutOfRoom(directory_.RewriteInPlace(NameOf(number))));
}

absl::Status WalSet::AppendRecord(WalRecordType type, uint64_t number, std::string_view body) {
  const uint64_t start = live_->size_bytes();
  SIFTDB_RETURN_IF_ERROR(live_->Append(type, number, body));
  counters_.Add(WalCount::kByte, live_->size_bytes() - start);
  return absl::OkStatus();
}

std::vector<WalSet::OlderWal> WalSet::Unfinished() const {
  const MutexLock lock(mutex_);
  std::vector<OlderWal> unfinished;
  for (const OlderWal& older : older_) {
    if (!finished_.contains(older.writer->name().number)) unfinished.push_back(older);
  }
  return unfinished;
}

}  // namespace siftdb::internal
