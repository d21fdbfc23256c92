// Turns a key's entries, newest first, into its value. Point reads and iterators share it. Operands
// are collected until a value or a deletion ends them, and are then applied, oldest first.

#ifndef SIFTDB_DB_READ_GET_CONTEXT_H_
#define SIFTDB_DB_READ_GET_CONTEXT_H_

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "db/format/key_errors.h"
#include "db/read/visibility.h"
#include "db/version/merge_memo.h"
#include "db/version/read_state.h"
#include "siftdb/merge_operator.h"
#include "util/base/clock.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

class GetContext {
 public:
  // `state` must outlive it.
  GetContext(const ReadState& state, ReadPoint point) : state_(state), point_(point) {}

  // `key` must stay as it is until `Finish`.
  void Start(std::string_view key, Sequence tombstone) {
    key_ = key;
    tombstone_ = tombstone;
    found_ = false;
    merging_ = false;
  }

  // True while older entries matter. Only the last entry taken must stay where it is.
  bool Take(const Entry& entry) {
    const Visibility visibility = Classify(entry, point_, tombstone_);
    if (visibility == Visibility::kTooNew) return true;
    if (visibility > Visibility::kValue) return false;
    if (visibility == Visibility::kOperand || merging_) [[unlikely]]
      return TakeForMerge(entry);
    found_ = true;
    value_ = entry.payload();
    newest_deadline_ = entry.deadline();
    return false;
  }

  // Whether there are operands, which `Finish` has to apply.
  bool merging() const { return merging_; }
  absl::Status Finish() {
    return merging_ ? AboutKey(ApplyOperands(), key_, *state_.family_name) : absl::OkStatus();
  }

  bool found() const { return found_; }
  // Good until the next `Start`.
  std::string_view value() const { return value_; }

  // Of the entry that expires first. The key itself lasts as long as its newest entry.
  WallTime deadline() const { return merging_ ? merge_->first_deadline : newest_deadline_; }
  bool expires_in_parts() const { return deadline() < newest_deadline_; }

 private:
  struct Merge {
    std::string operand_bytes;  // newest first
    std::vector<size_t> operand_starts;
    Sequence newest{};
    WallTime first_deadline;
    std::shared_ptr<const MergeResult> remembered;
    std::string result;
  };

  bool TakeForMerge(const Entry& entry);
  void StartMerge(const Entry& newest);
  absl::Status ApplyOperands();

  const ReadState& state_;
  const ReadPoint point_;
  std::string_view key_;
  Sequence tombstone_{};
  std::string_view value_;
  WallTime newest_deadline_ = kNever;
  bool found_ = false;
  bool merging_ = false;
  std::unique_ptr<Merge> merge_;  // made by the first operand
};

// `MergeOperator::Apply`, held to the limit on a value's size.
absl::Status ApplyOperand(const MergeOperator& merge_operator, std::string_view key,
                          std::string_view operand, bool exists, std::string& value);

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_GET_CONTEXT_H_
