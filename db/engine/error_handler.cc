#include "db/engine/error_handler.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "db/catalog/manifest_reader.h"
#include "db/compaction/garbage_picker.h"
#include "db/compaction/plan.h"
#include "db/compaction/policy.h"
#include "db/engine/deletion_yield.h"
#include "db/format/file_names.h"
#include "db/version/column_family.h"
#include "db/version/read_state.h"
#include "db/write/commit.h"
#include "util/base/status.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {
namespace {

// Whether the family has a write after `since` that is only in memory, and that `deletion` neither
// removes nor stores.
bool OutlivesDeletion(const ColumnFamily& family, Sequence since, const OrderedEdit& deletion) {
  const auto* const drop = std::get_if<DropFamilyEdit>(&deletion);
  if (drop != nullptr && drop->family == &family) return false;
  const std::shared_ptr<const ReadState> state = family.state();
  const auto* const ranges = std::get_if<RangeTombstoneEdit>(&deletion);
  if (ranges == nullptr || std::ranges::count(ranges->families, &family) == 0) {
    return std::ranges::any_of(
        state->memtables, [&](const auto& memtable) { return memtable->last_sequence() > since; });
  }

  std::vector<KeySpan> deleted;
  for (const Change& range : ranges->range_deletions) {
    if (range.family == family.id()) deleted.push_back({range.key, range.value});
  }
  std::ranges::sort(deleted, {}, &KeySpan::begin);
  const auto has_write_in = [&](const KeySpan& keys) {
    return std::ranges::any_of(state->memtables, [&](const auto& memtable) {
      return memtable->FirstWrittenAfter(since, keys, Direction::kForward).has_value();
    });
  };
  std::string_view from;
  for (const KeySpan& range : deleted) {
    if (from < range.begin && has_write_in({from, range.begin})) return true;
    from = std::max(from, *range.end);
  }
  return has_write_in({from});
}

// Whether the garbage in its value files may need the reserve's room to be collected.
bool LacksRoomToCollect(const ColumnFamily& family, Directory& directory) {
  const ReadStateGuard guard(family);
  const uint64_t value_bytes =
      guard.get() != nullptr ? guard.get()->version->value_files().record_bytes() : 0;
  return value_bytes > 0 &&
         directory.FreeBytes() / 4 < std::min(value_bytes, family.value_buffer_bytes());
}

// Those that the logs refer to, so also an earlier process's and those that an append has failed
// on.
absl::Status SyncValueFiles(const ColumnFamilySet& families) {
  for (const std::shared_ptr<ColumnFamily>& family : families.all()) {
    const std::shared_ptr<const ReadState> state = family->state();
    if (state == nullptr) continue;
    for (const auto& [memtable, file, writer] : state->unflushed_value_files) {
      if (file->is_finished()) continue;
      SIFTDB_RETURN_IF_ERROR(writer != nullptr ? writer->SyncWhatWasWritten()
                                               : file->SyncRecovered());
    }
  }
  return absl::OkStatus();
}

// A flush copies the values of any other, and there may be no room for that.
void FinishRecoveredValueFiles(const ColumnFamilySet& families) {
  for (const std::shared_ptr<ColumnFamily>& family : families.all()) {
    const std::shared_ptr<const ReadState> state = family->state();
    if (state == nullptr) continue;
    for (const auto& [memtable, file, writer] : state->unflushed_value_files) {
      if (writer == nullptr && !file->is_finished()) file->FinishRecovered().IgnoreError();
    }
  }
}

}  // namespace

constexpr int kMaxPeriodsBetweenAttempts = 16;

absl::Status ErrorHandler::Resume() noexcept {
  if (error_.in_forked_child()) return error_.status();
  const MutexLock lock(mutex_);
  return closed_ || error_.ok() ? error_.status() : Restart();
}

std::optional<absl::StatusOr<Sequence>> ErrorHandler::CommitOnFullDisk(
    const OrderedEdit& edit) noexcept {
  if (error_.in_forked_child()) return std::nullopt;
  const MutexLock lock(mutex_);
  if (!absl::IsResourceExhausted(error_.status())) return std::nullopt;
  scheduler_.Drain();
  pipeline_.Drain();
  reserve_.Release().IgnoreError();
  // A log whose sync has failed is harmless once its writes are in tables, if those fit.
  if (!SecureEarlierWrites(edit).ok()) {
    TryRestartOnLoan().IgnoreError();
    Settle();
  }
  absl::StatusOr<Sequence> outcome = CommitWithoutWal(edit);
  RemoveLeftovers();
  if (outcome.ok()) {
    ResumeAfterDeletion();
  } else {
    HoldReserve().IgnoreError();
  }
  return outcome;
}

// A restart that fails may first have written a table for nearly every family. With many, one for
// each deletion would take time by their square, so it waits for several or for twice the room.
void ErrorHandler::ResumeAfterDeletion() {
  constexpr size_t kFamiliesPerDeletion = 16;
  if (++deletions_ * kFamiliesPerDeletion < families_.all().size()) {
    ReclaimSpace();
    RemoveLeftovers();
    periods_between_attempts_ = 1;
    if (tables_.directory().FreeBytes() / 2 < free_at_attempt_bytes_)
      return HoldReserve().IgnoreError();
  }
  deletions_ = 0;
  free_at_attempt_bytes_ = tables_.directory().FreeBytes();
  RestartUnasked();
}

// No caller sees how it ends, and after any other error than a full disk none will follow.
void ErrorHandler::RestartUnasked() {
  if (const absl::Status outcome = Restart(); outcome.ok() || absl::IsResourceExhausted(outcome))
    return;
  error_.MarkUnreported();
  scheduler_.ReportError();
}

void ErrorHandler::Tend() noexcept {
  const MutexLock lock(mutex_);
  if (error_.ok()) {
    periods_between_attempts_ = 1;
    periods_waited_ = 0;
    scheduler_.NoteOutcome(HoldReserve());
  } else if (absl::IsResourceExhausted(error_.status()) &&
             ++periods_waited_ >= periods_between_attempts_) {
    periods_waited_ = 0;
    periods_between_attempts_ = std::min(2 * periods_between_attempts_, kMaxPeriodsBetweenAttempts);
    RestartUnasked();
  }
}

void ErrorHandler::NoteNewFamily() noexcept {
  const MutexLock lock(mutex_);
  if (++new_families_ % DiskReserve::kFamiliesPerStep == 0 && error_.ok())
    scheduler_.NoteOutcome(HoldReserve());
}

absl::Status ErrorHandler::Close() {
  const MutexLock lock(mutex_);
  closed_ = true;
  return error_.Reset(ClosedError());
}

absl::Status ErrorHandler::SaveMemtables() noexcept {
  SIFTDB_RETURN_IF_ERROR(TryRestart());
  RemoveLeftovers();
  return absl::OkStatus();
}

absl::Status ErrorHandler::Restart() {
  scheduler_.Drain();
  pipeline_.Drain();
  const bool was_full = absl::IsResourceExhausted(error_.status());
  if (first_own_file_ == FileNumber{}) first_own_file_ = tables_.file_numbers().next();
  absl::Status outcome = HoldReserve();
  if (outcome.ok()) outcome = TryRestart();
  if (absl::IsResourceExhausted(outcome) ||
      (outcome.ok() && was_full && std::ranges::any_of(families_.all(), [&](const auto& family) {
         return LacksRoomToCollect(*family, tables_.directory());
       }))) {
    // What a crash left behind may be the very thing that fills the disk: a compaction's outputs,
    // or its inputs, or a dropped family. An earlier manifest may list the last two.
    tables_.CloseDescriptors();
    RemoveLeftovers();
    // Before the reserve goes, as some file systems take new room for what is written over.
    wals_.RewriteInherited();
    if (!std::exchange(has_tried_recovered_files_, true)) FinishRecoveredValueFiles(families_);
    Settle();
    ReclaimSpace();
    outcome = TryRestartOnLoan();
    if (manifest_.has_failed() && absl::IsResourceExhausted(outcome)) Settle();
  }
  if (outcome.ok() || absl::IsResourceExhausted(outcome)) {
    RemoveLeftovers();
    // Writes are accepted only while the reserve is held, or they could use up the way back.
    outcome.Update(HoldReserve());
  }
  if (outcome.ok()) free_at_attempt_bytes_ = 0;
  error_.Reset(outcome).IgnoreError();
  return outcome;
}

absl::Status ErrorHandler::TryRestart() {
  manifest_.ForgetFailure();
  return jobs_.Restart(families_.all());
}

absl::Status ErrorHandler::TryRestartOnLoan() {
  SIFTDB_RETURN_IF_ERROR(reserve_.Lend(manifest_.size_bytes()));
  return TryRestart();
}

// The files of an edit that has failed may be listed after all, until another has succeeded.
void ErrorHandler::Settle() {
  reserve_.Release().IgnoreError();
  manifest_.ForgetFailure();
  if (catalog_.Apply(SettleEdit{}).ok()) RemoveLeftovers();
}

// A power loss must not keep a deletion and take back an earlier write, which may be the copy. Logs
// that cannot be synced do no harm if the deletion itself removes every write that they may lose.
absl::Status ErrorHandler::SecureEarlierWrites(const OrderedEdit& deletion) {
  absl::Status synced = SyncValueFiles(families_);
  if (synced.ok()) synced = wals_.SyncFiles(manifest_.ListedWals());
  if (synced.ok()) return synced;
  for (const std::shared_ptr<ColumnFamily>& family : families_.all()) {
    if (family->is_open() && OutlivesDeletion(*family, pipeline_.last_synced(), deletion))
      return synced;
  }
  return absl::OkStatus();
}

absl::StatusOr<Sequence> ErrorHandler::CommitWithoutWal(const OrderedEdit& edit) {
  SIFTDB_RETURN_IF_ERROR(SecureEarlierWrites(edit));
  const auto commit = [&] {
    manifest_.ForgetFailure();
    manifest_.ShedEdits();
    return pipeline_.Apply({.wal_use = WalUse::kUnavailable, .edit = &edit});
  };
  const DeletionYield yield = YieldOf(edit, snapshots_);
  if (yield == DeletionYield::kCertain) return commit();
  const absl::Status held = yield == DeletionYield::kLikely
                                ? reserve_.HoldForDeletion(manifest_.size_bytes())
                                : reserve_.HoldForDeletionAndFlush(manifest_.size_bytes());
  absl::StatusOr<Sequence> outcome = held.ok() ? commit() : held;
  if (!absl::IsResourceExhausted(outcome.status())) return outcome;
  return absl::ResourceExhaustedError(absl::StrCat(
      outcome.status().message(),
      "; the last room is kept for deleting a whole table's keys with no snapshot held"));
}

absl::Status ErrorHandler::HoldReserve() {
  uint64_t stored_bytes = 0;
  const ColumnFamilies families = families_.all();
  for (const std::shared_ptr<ColumnFamily>& family : families) {
    const ReadStateGuard guard(*family);
    if (guard.get() == nullptr) continue;
    const Version& version = *guard.get()->version;
    stored_bytes += version.totals().bytes + version.value_files().record_bytes();
  }
  return reserve_.Hold(manifest_.size_bytes(), stored_bytes, families.size());
}

// Drops and rewrites what range tombstones cover and what has expired, and frees dead large values,
// as far as there is room.
void ErrorHandler::ReclaimSpace() {
  const uint64_t manifest_bytes = manifest_.size_bytes();
  for (const std::shared_ptr<ColumnFamily>& family : families_.all()) {
    std::shared_ptr<const ReadState> state = family->state();
    if (state == nullptr) continue;
    Sequence newest{};
    for (const RangeTombstone& each : RangeTombstonesOf(state->memtables).List())
      newest = std::max(newest, each.sequence);
    if (newest > state->LastSequence() &&
        CoversMuch(state->RangeTombstonesWith(state->memtables), *state->version) &&
        SecureEarlierWrites(RangeTombstoneEdit{std::array{family.get()}}).ok()) {
      reserve_.Release().IgnoreError();
      manifest_.ForgetFailure();
      catalog_.Apply(EarlyTombstonesEdit{family.get(), newest}).IgnoreError();
    }

    // A rewrite that fails must not hold up the merges, nor a merge the collections.
    CompactionPolicy policy;
    const auto pick_any = [&](const ReadState& tables, bool lacks_room) {
      // The runs of level 0 keep their files until the last step of their merge.
      const auto accept = [&](const CompactionPlan& merge) {
        return lacks_room && merge.room_bytes() + tables.version->TotalsOfLevel(0).bytes <=
                                 tables_.directory().FreeBytes();
      };
      return policy.PickForSpace(*tables.version, jobs_.Horizon(tables),
                                 TargetSizes(family->write_buffer_bytes()), accept);
    };
    for (int failures = 0;;) {
      state = TablesOnly(*family->state());
      jobs_.CleanUp(*family);
      const bool lacks_room = LacksRoomToCollect(*family, tables_.directory());
      const std::optional<CompactionPlan> plan =
          failures >= 2 ? PickCollectionForSpace(state->version->value_files())
                        : pick_any(*state, lacks_room);
      if (!plan.has_value() || (plan->action == CompactionAction::kCollect && !lacks_room)) break;
      absl::Status outcome = plan->action == CompactionAction::kDrop
                                 ? reserve_.Release()
                                 : reserve_.Lend(manifest_bytes);
      manifest_.ForgetFailure();
      if (outcome.ok())
        outcome = jobs_.Compact(*family, *state, *plan, [] { return absl::OkStatus(); });
      if (outcome.ok()) continue;
      if (manifest_.has_failed()) Settle();
      if (plan->action == CompactionAction::kCollect) break;
      policy.NoteShortage();
      ++failures;
    }
  }
}

// Files that resist are left for next time.
void ErrorHandler::RemoveLeftovers() {
  families_.ReleaseOldStates();
  wals_.RemoveRetired();
  const absl::StatusOr<std::vector<FileName>> files =
      ListFilesOf(tables_.database(), tables_.directory());
  if (!files.ok()) return;
  // An unlisted table may be the only sound copy of an unreadable family's keys.
  const bool keeps_tables = std::ranges::any_of(families_.all(), &ColumnFamily::is_unreadable);
  for (const FileName& file : manifest_.Unlisted(*files)) {
    const bool has_keys = file.kind == FileKind::kTable || file.kind == FileKind::kValues;
    if (keeps_tables && has_keys && file.number < first_own_file_) continue;
    if (!tables_.IsInUse(file.number)) tables_.directory().Remove(file.ToString()).IgnoreError();
  }
}

}  // namespace siftdb::internal
