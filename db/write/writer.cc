#include "db/write/writer.h"

#include <algorithm>
#include <string>

#include "absl/container/inlined_vector.h"

namespace siftdb::internal {

absl::Status Writer::WriteBatch(Tree& tree, const BatchContents& batch,
                                const WriteOptions& options) const {
  SIFTDB_RETURN_IF_ERROR(CheckOptions(options));
  absl::InlinedVector<Tree*, 4> trees = {&tree};
  absl::InlinedVector<WallTime, 4> deadlines = {Deadline(tree, options)};
  if (tree.id() == FamilyId::kDefault && batch.families.empty() && !batch.has_merges &&
      deadlines.front() == kNever) {
    return pipeline_.Write({batch.changes, trees}, Logging(options)).status();
  }

  for (const std::shared_ptr<Tree>& family : batch.families) {
    if (!forest_.Holds(*family)) {
      return family->is_open()
                 ? absl::InvalidArgumentError("the batch names a family of another database")
                 : family->ClosedStatus();
    }
    trees.push_back(family.get());
    deadlines.push_back(Deadline(*family, options));
  }
  std::string changes;
  changes.reserve(batch.changes.size());
  absl::Status status;
  ForEachChange(batch.changes, [&](Change change) {
    const size_t place = Raw(change.family);
    status.Update(CheckOperand(*trees[place], change));
    change.family = trees[place]->id();
    change.deadline = deadlines[place];
    change.AppendTo(changes);
  });
  SIFTDB_RETURN_IF_ERROR(status);
  return pipeline_.Write({changes, trees}, Logging(options)).status();
}

absl::Status Writer::CheckOptions(const WriteOptions& options) {
  if (options.sync && options.skip_log)
    return absl::InvalidArgumentError("a write cannot both sync the log and skip it");
  if (options.time_to_live && options.deadline)
    return absl::InvalidArgumentError("a write cannot have both a time to live and a deadline");
  return CheckTimeToLive(options.time_to_live.value_or(kForever));
}

absl::Status Writer::CheckOperand(const Tree& tree, const Change& change) {
  if (change.kind != EntryKind::kOperand) return absl::OkStatus();
  const ViewGuard guard(tree);
  if (guard.get() == nullptr) return tree.ClosedStatus();
  const MergeOperator* const merge_operator = guard.get()->options().merge_operator.get();
  if (merge_operator == nullptr) return guard.get()->settings->MissingOperatorError();
  return merge_operator->Check(change.value);
}

WallTime Writer::Deadline(const Tree& tree, const WriteOptions& options) const {
  const std::chrono::milliseconds life = options.time_to_live.value_or(tree.time_to_live());
  // A closed database may have lost its clock, and will refuse the write.
  if ((options.deadline ? options.deadline == kNever : life == kForever) || !tree.is_open())
    return kNever;
  timeline_.NoteDeadlines();
  // Stored times are unsigned.
  if (options.deadline) return std::max(*options.deadline, WallTime());
  const WallTime now = timeline_.Now();
  return life < kNever - now ? now + life : kNever;
}

}  // namespace siftdb::internal
