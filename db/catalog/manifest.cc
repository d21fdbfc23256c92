#include "db/catalog/manifest.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "db/format/wal_format.h"
#include "util/base/status.h"

namespace siftdb::internal {
namespace {

// Whether the states before and after have the same files, and so the same answers.
bool OnlyMovesTables(const ManifestEdit& edit, const ManifestState& before) {
  if (edit.families.size() != 1 || !edit.wals.empty() || !edit.removed_wals.empty() ||
      edit.history.has_value())
    return false;
  const FamilyEdit& change = edit.families.front();
  const auto family = before.families.find(change.id);
  if (family == before.families.end() || change.settings.has_value() || change.dropped ||
      !change.added_value_files.empty() || !change.removed_value_files.empty() ||
      change.flushed_sequence > family->second.flushed_sequence)
    return false;
  std::set<FileNumber> added;
  for (const FileMetadata& table : change.added_tables) added.insert(table.number);
  return !added.empty() &&
         added == std::set(change.removed_tables.begin(), change.removed_tables.end());
}

}  // namespace

Manifest::Manifest(Directory& directory, FileNumbers& file_numbers, ManifestState state,
                   uint64_t least_edit_log_bytes)
    : directory_(directory),
      file_numbers_(file_numbers),
      least_edit_log_bytes_(least_edit_log_bytes),
      state_(std::move(state)),
      in_doubt_below_(state_.counters.next_file_number) {
  file_numbers_.SkipTo(*in_doubt_below_);
  for (auto& [id, family] : state_.families) family.settings.options.merge_operator = nullptr;
}

absl::Status Manifest::Write(ManifestEdit edit, Turn turn) {
  const MutexLock lock(mutex_);
  SIFTDB_RETURN_IF_ERROR(failure_);
  const ManifestCounters& old = state_.counters;
  edit.counters = {file_numbers_.next(), std::max(edit.counters.next_family_id, old.next_family_id),
                   std::max(edit.counters.last_sequence, old.last_sequence),
                   std::max(edit.counters.last_event_sequence, old.last_event_sequence),
                   std::max(edit.counters.last_logged_event, old.last_logged_event)};
  if (edit.clock == state_.clock) edit.clock.reset();
  // Only its name is stored. Kept here, the operator would be destroyed under our callers' locks.
  for (FamilyEdit& family : edit.families) {
    if (family.settings.has_value()) family.settings->options.merge_operator = nullptr;
  }
  if (!state_.Check(edit).ok()) return absl::InternalError("an edit does not fit the manifest");

  const bool can_append = turn == Turn::kOneOfMany && edit_log_ != nullptr &&
                          edit_log_->size_bytes() < std::max(whole_bytes_, least_edit_log_bytes_);
  failure_ = can_append ? Append(edit) : Rewrite(edit, turn);
  if (failure_.ok()) {
    in_doubt_below_.reset();
  } else {
    edit_log_.reset();
  }
  return failure_;
}

absl::Status Manifest::Append(const ManifestEdit& edit) {
  std::string bytes;
  edit.AppendTo(bytes);
  if (OnlyMovesTables(edit, state_)) {
    SIFTDB_RETURN_IF_ERROR(edit_log_->Append(WalRecordType::kBatch, 0, bytes));
    state_.Apply(edit);
    return absl::OkStatus();
  }

  // Names reach the disk in any order, and the edit must not overtake the files that it lists.
  const bool lists_files =
      !edit.wals.empty() || std::ranges::any_of(edit.families, [](const FamilyEdit& family) {
        return !family.added_tables.empty();
      });
  if (lists_files) SIFTDB_RETURN_IF_ERROR(directory_.SyncShared(failed_directory_syncs_));

  in_doubt_below_ = edit.counters.next_file_number;
  SIFTDB_RETURN_IF_ERROR(edit_log_->Append(WalRecordType::kBatch, 0, bytes));
  SIFTDB_RETURN_IF_ERROR(edit_log_->Sync());
  SIFTDB_RETURN_IF_ERROR(edit_log_->Append(WalRecordType::kSyncMark, 0, {}));
  state_.Apply(edit);
  return absl::OkStatus();
}

absl::Status Manifest::Rewrite(ManifestEdit& edit, Turn turn) {
  edit_log_.reset();
  ManifestState next = state_;
  next.edit_log.reset();
  if (turn == Turn::kOneOfMany) {
    SIFTDB_ASSIGN_OR_RETURN(edit_log_,
                            WalWriter::Create(directory_, file_numbers_.NewName(FileKind::kEditLog),
                                              WriteMode::kPlain));
    next.edit_log = edit_log_->Metadata();
    edit.counters.next_file_number = file_numbers_.next();
  }
  next.Apply(edit);
  if (absl::Status replaced = Replace(next); !replaced.ok()) {
    directory_.Remove(kNewManifestName).IgnoreError();  // it may hold the last room on the disk
    return replaced;
  }
  // A file that stays is only clutter, and the next open removes it.
  if (state_.edit_log.has_value()) directory_.Remove(state_.EditLogName()).IgnoreError();
  state_ = std::move(next);
  return absl::OkStatus();
}

absl::Status Manifest::Replace(const ManifestState& next) {
  const std::string bytes = next.Encode();
  whole_bytes_ = bytes.size();
  SIFTDB_RETURN_IF_ERROR(directory_.Remove(kNewManifestName));
  SIFTDB_ASSIGN_OR_RETURN(const auto file, directory_.Create(kNewManifestName, WriteMode::kPlain));
  SIFTDB_RETURN_IF_ERROR(file->Append(bytes, {}));
  SIFTDB_RETURN_IF_ERROR(file->Sync());
  // The rename must not overtake the files that the manifest lists.
  SIFTDB_RETURN_IF_ERROR(directory_.SyncShared(failed_directory_syncs_));
  in_doubt_below_ = next.counters.next_file_number;
  SIFTDB_RETURN_IF_ERROR(directory_.Rename(kNewManifestName, kManifestName));
  return directory_.SyncShared(failed_directory_syncs_);
}

void Manifest::ForgetFailure() {
  const MutexLock lock(mutex_);
  failure_ = absl::OkStatus();
  failed_directory_syncs_ = directory_.failed_syncs();
}

bool Manifest::has_failed() const {
  const MutexLock lock(mutex_);
  return !failure_.ok();
}

bool Manifest::is_in_doubt() const {
  const MutexLock lock(mutex_);
  return in_doubt_below_.has_value();
}

bool Manifest::ShedEdits() {
  constexpr uint64_t kFewBlocksBytes = uint64_t{8} << 10;
  const MutexLock lock(mutex_);
  if (edit_log_ == nullptr || edit_log_->size_bytes() <= whole_bytes_ + kFewBlocksBytes)
    return false;
  edit_log_.reset();
  return true;
}

FamilyId Manifest::next_family_id() const {
  const MutexLock lock(mutex_);
  return state_.counters.next_family_id;
}

HistoryLimits Manifest::history_limits() const {
  const MutexLock lock(mutex_);
  return state_.history.limits;
}

std::vector<FileNumber> Manifest::Retain(const Retirement& retirement, WallTime now,
                                         ManifestEdit& edit) const {
  const MutexLock lock(mutex_);
  return internal::Retain(state_, retirement, now, edit);
}

bool Manifest::HasStaleHistory(WallTime now) const {
  const MutexLock lock(mutex_);
  return internal::HasStaleHistory(state_, now);
}

std::vector<FileNumber> Manifest::ListedWals() const {
  std::vector<FileNumber> numbers;
  const MutexLock lock(mutex_);
  for (const auto& [number, wal] : state_.wals) numbers.push_back(number);
  return numbers;
}

uint64_t Manifest::size_bytes() const {
  const MutexLock lock(mutex_);
  return whole_bytes_ + (edit_log_ != nullptr ? edit_log_->size_bytes() : 0);
}

std::vector<FileName> Manifest::Unlisted(std::vector<FileName> files) const {
  const MutexLock lock(mutex_);
  const std::set<FileNumber> listed = state_.ListedFiles();
  const FileNumber first_certain = in_doubt_below_.value_or(FileNumber{});
  std::erase_if(files, [&](const FileName& file) {
    return file.kind == FileKind::kReserve || file.number < first_certain ||
           listed.contains(file.number);
  });
  return files;
}

}  // namespace siftdb::internal
