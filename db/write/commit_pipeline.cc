#include "db/write/commit_pipeline.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "db/format/batch_format.h"
#include "db/write/commit_turn.h"
#include "siftdb/limits.h"
#include "util/base/coding.h"
#include "util/base/hash.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// A small write should not wait for many large ones to be copied.
constexpr size_t kMaxGroupBytes = size_t{1} << 20;

// About what a memtable takes for an entry beside its key and value.
constexpr size_t kEntryOverheadBytes = 32;

// `ForEachChange`, with the memtable told of the keys a few at a time beforehand.
template <typename Visit>
[[gnu::noinline]] void ForEachPrefetched(std::string_view changes, const Memtable& memtable,
                                         Visit visit) {
  std::array<Change, RecordTree::kMaxPrefetchedKeys> group;
  std::array<std::string_view, group.size()> keys;
  size_t count = 0;
  const auto visit_group = [&] {
    memtable.Prefetch(std::span(keys).first(count));
    std::for_each_n(group.begin(), std::exchange(count, 0), visit);
  };
  ForEachChange(changes, [&](const Change& change) {
    keys[count] = change.key;
    group[count++] = change;
    if (count == group.size()) visit_group();
  });
  visit_group();
}

// The wait for the memtable's leaf is the longest of a small commit, and logging fits inside it.
Memtable::Place ApproachFirst(const Commit& commit, Sequence sequence) {
  if (commit.families.size() != 1 || commit.changes.empty()) return {};
  return commit.families.front()->Approach(FirstKeyOf(commit.changes), sequence);
}

void AbandonValues(const Commit& commit) {
  if (commit.large_values != nullptr) ValueSeparator::Abandon(*commit.large_values);
}

}  // namespace

CommitPipeline::Outcome CommitPipeline::ApplyUnreported(const Commit& commit) {
  if (commit.edit != nullptr) [[unlikely]]
    return ApplyEdit(commit);
  for (;;) {
    SIFTDB_RETURN_IF_ERROR(error_.status());
    const auto needs_attention = [](const ColumnFamily* family) {
      return WriteController::NeedsAttention(*family);
    };
    if (memtables_.is_due() || std::ranges::any_of(commit.families, needs_attention)) [[unlikely]]
      SIFTDB_RETURN_IF_ERROR(WaitUntilAdmitted(commit));

    if (commit.wal_use == WalUse::kSync) {
      Outcome outcome = JoinGroup(commit);
      if (absl::IsUnavailable(outcome.status())) continue;
      return outcome;
    }
    const CommitTurn turn(commit_mutex_, sequencer_, sleepers_);
    if (absl::Status refusal = Check(commit, {}); !refusal.ok()) [[unlikely]] {
      if (absl::IsUnavailable(refusal)) continue;
      return refusal;
    }
    const Memtable::Place first = ApproachFirst(commit, last_assigned_ + 1);
    SIFTDB_RETURN_IF_ERROR(StoreValues(commit));
    const bool skips_log = commit.wal_use == WalUse::kSkip;
    if (!skips_log) {
      if (absl::Status logged = Append(WalRecordType::kBatch, last_assigned_ + 1, commit.changes);
          !logged.ok()) [[unlikely]] {
        AbandonValues(commit);
        return NoteLogged(std::move(logged), commit.changes.size());
      }
      wals_.NoteCommitted();
    }
    const Sequence last = Insert(commit, first);
    if (skips_log) {
      last_unlogged_.store(last, std::memory_order_relaxed);
      has_unmarked_.store(true, std::memory_order_relaxed);
      memtables_.NoteUnlogged();
    }
    sequencer_.Publish(last);
    return last;
  }
}

absl::Status CommitPipeline::WaitUntilAdmitted(const Commit& commit) {
  const bool is_due = memtables_.is_due();
  bool needs_switch = is_due;
  for (ColumnFamily* family : commit.families) {
    if (!WriteController::NeedsAttention(*family)) continue;
    SIFTDB_RETURN_IF_ERROR(controller_.Admit(*family, commit.changes));
    needs_switch |= family->needs_switch();
  }
  if (!needs_switch) return absl::OkStatus();
  SIFTDB_RETURN_IF_ERROR(SwitchMemtables(commit.families, MemtableSwitch::When::kIfFull));
  if (is_due && !commit.families.empty())
    SIFTDB_RETURN_IF_ERROR(controller_.WaitForDiskSpace(*commit.families.front()));
  // The wait for room also ends when compaction gets stuck.
  for (ColumnFamily* family : commit.families) {
    if (family->has_compaction_error())
      SIFTDB_RETURN_IF_ERROR(controller_.Admit(*family, commit.changes));
  }
  return absl::OkStatus();
}

absl::Status CommitPipeline::SwitchMemtables(std::span<ColumnFamily* const> families,
                                             MemtableSwitch::When when) noexcept {
  for (absl::StatusOr<std::optional<ColumnFamilies>> tried;;) {
    SIFTDB_RETURN_IF_ERROR(error_.status());
    {
      const MutexLock lock(commit_mutex_);
      SIFTDB_RETURN_IF_ERROR(error_.status());
      tried = memtables_.Try(families, when, last_assigned_);
      error_.Record(tried.status()).IgnoreError();
    }
    if (!tried.ok()) {
      scheduler_.ReportError();
      scheduler_.Schedule({});  // wakes whoever waits for a spare log, as no job will make one now
      return tried.status();
    }
    if (const std::optional<ColumnFamilies>& switched = *tried; switched.has_value()) {
      if (!switched->empty() || !wals_.has_spare()) scheduler_.Schedule(*switched);
      return error_.status();
    }
    if (when == MemtableSwitch::When::kIfThereIsRoom) return absl::OkStatus();
    SIFTDB_RETURN_IF_ERROR(controller_.WaitForRoom(families, when));
  }
}

CommitPipeline::Outcome CommitPipeline::JoinGroup(const Commit& commit) noexcept {
  Waiter waiter{commit};
  const MutexLock lock(queue_mutex_);
  queue_.push_back(&waiter);
  while (!waiter.done) {
    if (has_leader_ || leaving_ > 0) {
      waiter.turn.Wait(queue_mutex_);
      continue;
    }
    std::vector<Waiter*> group;
    for (size_t bytes = 0; !queue_.empty(); queue_.pop_front()) {
      bytes += queue_.front()->commit.size_bytes();
      if (!group.empty() && bytes > kMaxGroupBytes) break;
      group.push_back(queue_.front());
    }
    has_leader_ = true;
    queue_mutex_.Unlock();
    CommitGroup(group);
    queue_mutex_.Lock();
    has_leader_ = false;
    leaving_ = group.size();
    for (Waiter* member : group) {
      member->done = true;
      member->turn.NotifyAll();
    }
  }
  if (--leaving_ == 0 && !queue_.empty()) queue_.front()->turn.NotifyAll();
  return std::move(waiter.outcome);
}

void CommitPipeline::CommitGroup(std::span<Waiter* const> group) noexcept {
  const MutexLock group_lock(group_mutex_);
  const MutexLock lock(commit_mutex_);
  std::vector<Waiter*> writers;
  std::string uncommitted;
  for (Waiter* waiter : group) {
    absl::Status refusal = Check(waiter->commit, uncommitted);
    if (refusal.ok()) refusal = StoreValues(waiter->commit);
    if (!refusal.ok()) {
      waiter->outcome = std::move(refusal);
      continue;
    }
    writers.push_back(waiter);
    if (waiter != group.back()) uncommitted.append(waiter->commit.changes);
  }
  if (writers.empty()) return;

  // Each has a record of its own, so that the change feed can tell them apart.
  absl::Status logged;
  uint64_t count = 0;
  for (const Waiter* waiter : writers) {
    const std::string_view changes = waiter->commit.changes;
    if (logged.ok()) logged = Append(WalRecordType::kBatch, last_assigned_ + count + 1, changes);
    ForEachChange(changes, [&](const Change&) { ++count; });
  }
  if (!logged.ok()) {
    for (const Waiter* waiter : writers) AbandonValues(waiter->commit);
  }
  Sequence last = last_assigned_;
  if (logged.ok()) logged = count == 0 ? SyncBesideWriters() : wals_.Sync();
  logged = NoteLogged(std::move(logged), count);
  for (Waiter* waiter : writers) {
    if (logged.ok() && count > 0) last = Insert(waiter->commit, {});
    waiter->outcome = logged.ok() ? Outcome(last) : logged;
  }
  if (!logged.ok()) return;
  wals_.NoteCommitted();
  last_synced_ = std::max(last_synced_.load(), last);
  sequencer_.Publish(last_assigned_);
}

// Only the live log can say how much of it is synced, so a change of logs means another round. The
// last holds the writers, or they could keep it going.
absl::Status CommitPipeline::SyncBesideWriters() {
  constexpr int kUnlockedRounds = 3;
  for (int round = 0; round < kUnlockedRounds && wals_.has_unsynced_writes(); ++round) {
    SIFTDB_ASSIGN_OR_RETURN(const WalSet::StartedSync sync, wals_.StartSync());
    commit_mutex_.Unlock();
    const absl::Status synced = wals_.AwaitSync(sync);
    commit_mutex_.Lock();
    SIFTDB_RETURN_IF_ERROR(synced);
    SIFTDB_RETURN_IF_ERROR(error_.status());
    if (wals_.IsLive(sync)) return wals_.MarkSynced(sync);
  }
  return wals_.Sync();
}

CommitPipeline::Outcome CommitPipeline::ApplyEdit(const Commit& commit) noexcept {
  const bool is_logged = commit.wal_use != WalUse::kUnavailable;
  const MutexLock catalog_lock(catalog_.mutex());
  SIFTDB_ASSIGN_OR_RETURN(const std::optional<WalEvent> event, catalog_.Prepare(*commit.edit));
  const MutexLock lock(commit_mutex_);
  const Sequence first = last_assigned_ + 1;
  if (is_logged) {
    SIFTDB_RETURN_IF_ERROR(error_.status());
    const absl::Status appended = Append(WalRecordType::kEvent, first, event->Encode());
    SIFTDB_RETURN_IF_ERROR(
        NoteLogged(appended.ok() ? wals_.Sync() : appended, event->sequence_count));
    last_synced_ = last_assigned_;
    memtables_.NoteEvent(*event);
  }
  last_assigned_ =
      last_assigned_ + (event.has_value()
                            ? event->sequence_count
                            : std::get<RangeTombstoneEdit>(*commit.edit).range_deletions.size());
  if (absl::Status applied = catalog_.Apply(*commit.edit, first, is_logged); !applied.ok())
    return NoteLogged(std::move(applied), 0);
  if (is_logged) wals_.NoteCommitted();
  sequencer_.Publish(last_assigned_);
  return last_assigned_;
}

inline absl::Status CommitPipeline::Check(const Commit& commit,
                                          std::string_view uncommitted) const {
  SIFTDB_RETURN_IF_ERROR(error_.status());
  for (const ColumnFamily* family : commit.families) {
    if (!family->is_open()) [[unlikely]]
      return family->ClosedStatus();
    if (family->is_paused()) [[unlikely]]
      return absl::UnavailableError("");
  }
  const Precondition* const precondition = commit.precondition;
  const bool holds =
      precondition == nullptr ||
      ((precondition->until == kNever || sequencer_.Present().time < precondition->until) &&
       precondition->CertainlyHolds(last_assigned_, uncommitted));
  return holds ? absl::OkStatus() : absl::AbortedError("");
}

inline absl::Status CommitPipeline::StoreValues(const Commit& commit) {
  if (commit.large_values == nullptr) [[likely]]
    return absl::OkStatus();
  absl::Status stored = values_.Store(*commit.large_values);
  if (!stored.ok()) AbandonValues(commit);
  return error_.Record(std::move(stored));
}

inline absl::Status CommitPipeline::Append(WalRecordType type, Sequence first,
                                           std::string_view body) noexcept {
  if (has_unmarked_.load(std::memory_order_relaxed)) [[unlikely]] {
    has_unmarked_.store(false, std::memory_order_relaxed);
  } else if (body.empty()) {
    return absl::OkStatus();
  }
  return wals_.Append(type, first, body);
}

inline absl::Status CommitPipeline::NoteLogged(absl::Status outcome,
                                               size_t sequence_count) noexcept {
  if (outcome.ok()) [[likely]]
    return outcome;
  // The records may yet turn up in a recovery, so no later commit may have their numbers.
  last_assigned_ = last_assigned_ + sequence_count + 1;
  wals_.NoteFailure(last_assigned_);
  return error_.Record(std::move(outcome));
}

[[gnu::always_inline]] inline Sequence CommitPipeline::Insert(const Commit& commit,
                                                              Memtable::Place first) noexcept {
  Sequence last = last_assigned_;
  auto family = commit.families.begin();
  const auto add = [&](const Change& change) {
    if ((*family)->id() != change.family)
      family = std::ranges::lower_bound(commit.families, change.family, {}, &ColumnFamily::id);
    last = last + 1;
    if ((*family)->active_memtable().empty()) [[unlikely]]
      memtables_.NoteFirstWrite(last, **family);
    (*family)->Add(change.key, {last, change.kind, change.value}, std::exchange(first, {}));
  };
  constexpr size_t kLeastPrefetchedBytes = 512;
  if (commit.changes.size() >= kLeastPrefetchedBytes && commit.families.size() == 1) {
    ForEachPrefetched(commit.changes, (*family)->active_memtable(), add);
  } else {
    ForEachChange(commit.changes, add);
  }
  memtables_.NoteWrite(commit.size_bytes() +
                       (Raw(last) - Raw(last_assigned_)) * kEntryOverheadBytes);
  return last_assigned_ = last;
}

}  // namespace siftdb::internal
