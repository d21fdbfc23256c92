#include "db/write/writer.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/container/inlined_vector.h"
#include "db/format/key_errors.h"
#include "db/format/settings.h"
#include "siftdb/merge_operator.h"
#include "util/base/coding.h"
#include "util/base/status.h"

namespace siftdb::internal {

absl::StatusOr<Sequence> Writer::WriteBatch(ColumnFamily& family, const BatchContents& batch,
                                            const WriteOptions& options,
                                            const Precondition* precondition) const {
  SIFTDB_RETURN_IF_ERROR(CheckOptions(options));
  absl::InlinedVector<ColumnFamily*, 4> families = {&family};
  if (family.id() == FamilyId::kDefault && batch.families.empty() && !batch.is_unusual &&
      !family.IsLarge(EntryKind::kValue, batch.largest_value_bytes) &&
      DeadlineFor(family, options) == kNever) {
    return Submit({batch.changes, families, WalUseFor(options), precondition}, options);
  }

  for (const std::shared_ptr<ColumnFamily>& named : batch.families) {
    if (!families_.Holds(*named)) {
      return named->is_open()
                 ? absl::InvalidArgumentError("the batch names a family of another database")
                 : named->ClosedStatus();
    }
    if (named.get() != &family) families.push_back(named.get());
  }
  std::ranges::sort(families, {}, &ColumnFamily::id);

  SeparatedChanges separated{WalUseFor(options),
                             batch.changes.size() / std::max<size_t>(batch.families.size(), 1)};
  separated.changes.reserve(batch.changes.size());
  absl::Status status;
  // Set for the families that have changes. The others must not hold the batch back.
  absl::InlinedVector<std::optional<WallTime>, 4> deadlines(families.size());
  ForEachChange(batch.changes, [&](const Change& encoded) {
    Change change = encoded.Unpacked();
    change.family = change.family == FamilyId{} ? family.id() : FamilyId{Raw(change.family) - 1};
    const size_t place =
        std::ranges::lower_bound(families, change.family, {}, &ColumnFamily::id) - families.begin();
    status.Update(CheckOperand(*families[place], change));
    if (!deadlines[place].has_value()) deadlines[place] = DeadlineFor(*families[place], options);
    if (change.deadline == kNever) {
      change.deadline = *deadlines[place];
    } else {
      sequencer_.NoteDeadlines();
    }
    if (status.ok()) status = values_.Add(*families[place], change, separated);
  });
  SIFTDB_RETURN_IF_ERROR(status);
  if (!family.exists()) return family.ClosedStatus();
  absl::InlinedVector<ColumnFamily*, 4> written;
  for (size_t place = 0; place < families.size(); ++place) {
    if (deadlines[place].has_value()) written.push_back(families[place]);
  }
  return Submit({.changes = separated.changes,
                 .families = written,
                 .wal_use = WalUseFor(options),
                 .precondition = precondition,
                 .large_values = &separated},
                options);
}

absl::StatusOr<Sequence> Writer::WriteLarge(ColumnFamily& family, const Change& change,
                                            const WriteOptions& options,
                                            const Precondition* precondition) const {
  SeparatedChanges separated{WalUseFor(options), change.value.size()};
  SIFTDB_RETURN_IF_ERROR(values_.Add(family, change, separated));
  ColumnFamily* const families[] = {&family};
  return Submit(
      {separated.changes, families, WalUseFor(options), precondition, nullptr, &separated},
      options);
}

absl::Status Writer::CheckOptions(const WriteOptions& options) {
  if (options.sync && options.skip_log)
    return absl::InvalidArgumentError("a write cannot both sync the log and skip it");
  if (options.time_to_live && options.deadline)
    return absl::InvalidArgumentError("a write cannot have both a time to live and a deadline");
  return CheckTimeToLive(options.time_to_live.value_or(kForever));
}

bool Writer::TakesFullDiskPath(const Commit& commit, const absl::Status& refusal) {
  if (!absl::IsResourceExhausted(refusal) || commit.changes.empty()) return false;
  bool only_ranges = true;
  ForEachChange(commit.changes, [&](const Change& change) {
    only_ranges &= change.kind == EntryKind::kRangeDeletion;
  });
  return only_ranges;
}

absl::Status Writer::CheckOperand(const ColumnFamily& family, const Change& change) {
  if (change.kind != EntryKind::kOperand) return absl::OkStatus();
  const ReadStateGuard guard(family);
  if (guard.get() == nullptr) return family.ClosedStatus();
  const MergeOperator* const merge_operator = guard.get()->options().merge_operator.get();
  return AboutKey(merge_operator != nullptr ? merge_operator->Check(change.value)
                                            : guard.get()->settings->MissingOperatorError(),
                  change.key, family.name());
}

WallTime Writer::DeadlineFor(const ColumnFamily& family, const WriteOptions& options) const {
  // A closed database may have lost its clock, and will refuse the write.
  if (!family.is_open()) return kNever;
  if (!options.deadline.has_value())
    return sequencer_.DeadlineAfter(options.time_to_live.value_or(family.time_to_live()));
  if (*options.deadline != kNever) sequencer_.NoteDeadlines();
  return std::max(*options.deadline, WallTime());  // stored times are unsigned
}

}  // namespace siftdb::internal
