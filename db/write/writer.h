// Turns a write call into a commit: checks it, names its families by their ids, gives it its
// deadlines, and takes out its large values. It holds no lock and no state, and is safe to share
// between threads.

#ifndef SIFTDB_DB_WRITE_WRITER_H_
#define SIFTDB_DB_WRITE_WRITER_H_

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/format/batch_format.h"
#include "db/state/sequencer.h"
#include "db/version/column_family.h"
#include "db/version/column_family_set.h"
#include "db/write/commit.h"
#include "db/write/commit_pipeline.h"
#include "siftdb/options.h"
#include "util/base/clock.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

// What is inside a `WriteBatch`.
struct BatchContents {
  std::string_view changes;  // in place of a family's id, each has that plus one, or 0 for none
  std::span<const std::shared_ptr<ColumnFamily>> families;  // by id
  size_t largest_value_bytes = 0;
  bool is_unusual = false;  // it has operands that are yet to be checked, or deadlines
};

class Writer {
 public:
  // Another way for a commit of range deletions alone, which a full disk has refused.
  using FullDiskPath = std::function<absl::StatusOr<Sequence>(const Commit&)>;

  Writer(const ColumnFamilySet& families, Sequencer& sequencer, const ValueSeparator& values,
         CommitPipeline& pipeline, FullDiskPath full_disk_path)
      : families_(families),
        sequencer_(sequencer),
        values_(values),
        pipeline_(pipeline),
        full_disk_path_(std::move(full_disk_path)) {}

  // A batch of one, which mostly fits on the stack.
  absl::StatusOr<Sequence> Write(ColumnFamily& family, Change change, const WriteOptions& options,
                                 const Precondition* precondition = nullptr) const {
    SIFTDB_RETURN_IF_ERROR(CheckChange(family.name(), change));
    change.family = family.id();
    if (change.kind == EntryKind::kOperand || !IsPlain(family, options)) [[unlikely]] {
      SIFTDB_RETURN_IF_ERROR(CheckOptions(options));
      SIFTDB_RETURN_IF_ERROR(CheckOperand(family, change));
      change.deadline = DeadlineFor(family, options);
    }

    if (family.IsLarge(change.kind, change.value.size())) [[unlikely]]
      return WriteLarge(family, change, options, precondition);
    const size_t size = change.EncodedSize();
    std::array<char, 1024> small;
    const auto large = size > small.size() ? std::make_unique_for_overwrite<char[]>(size) : nullptr;
    char* const bytes = large != nullptr ? large.get() : small.data();
    change.EncodeTo(bytes);
    ColumnFamily* const families[] = {&family};
    return Submit(
        {{bytes, change.IsEmptyRange() ? 0 : size}, families, WalUseFor(options), precondition},
        options);
  }

  // `family` takes the changes that name none.
  absl::StatusOr<Sequence> WriteBatch(ColumnFamily& family, const BatchContents& batch,
                                      const WriteOptions& options,
                                      const Precondition* precondition = nullptr) const;

  static absl::Status CheckOptions(const WriteOptions& options);

  // OK for any other kind of change.
  static absl::Status CheckOperand(const ColumnFamily& family, const Change& change);

 private:
  static bool IsPlain(const ColumnFamily& family, const WriteOptions& options) {
    return !options.skip_log && !options.time_to_live.has_value() &&
           !options.deadline.has_value() && family.time_to_live() == kForever;
  }

  static WalUse WalUseFor(const WriteOptions& options) {
    return options.sync ? WalUse::kSync : options.skip_log ? WalUse::kSkip : WalUse::kAppend;
  }

  absl::StatusOr<Sequence> WriteLarge(ColumnFamily& family, const Change& change,
                                      const WriteOptions& options,
                                      const Precondition* precondition) const;

  absl::StatusOr<Sequence> Submit(const Commit& commit, const WriteOptions& options) const {
    absl::StatusOr<Sequence> outcome = pipeline_.Apply(commit);
    if (!outcome.ok() && TakesFullDiskPath(commit, outcome.status())) [[unlikely]]
      outcome = full_disk_path_(commit);
    if (options.sequence != nullptr && outcome.ok()) *options.sequence = Public(*outcome);
    return outcome;
  }

  static bool TakesFullDiskPath(const Commit& commit, const absl::Status& refusal);
  WallTime DeadlineFor(const ColumnFamily& family, const WriteOptions& options) const;

  const ColumnFamilySet& families_;
  Sequencer& sequencer_;
  const ValueSeparator& values_;
  CommitPipeline& pipeline_;
  const FullDiskPath full_disk_path_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_WRITER_H_
