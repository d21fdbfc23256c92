// Turns a key's entries, newest first, into what a reader sees. Point reads and iterators share it.
//
// An entry that has expired or that a range deletion covers acts as a deletion. Operands are
// collected until a value or a deletion ends them, and are then applied, oldest first.

#ifndef SIFTDB_DB_READ_RESOLUTION_H_
#define SIFTDB_DB_READ_RESOLUTION_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "db/tree/view.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

class Resolution {
 public:
  // `view` must outlive it.
  Resolution(const View& view, Moment moment) : view_(view), moment_(moment) {}

  // `key` must stay as it is until `Finish`.
  void Start(std::string_view key, Sequence hidden_below) {
    key_ = key;
    hidden_below_ = hidden_below;
    found_ = false;
    merging_ = false;
    newest_deadline_ = kNever;
  }

  // True while older entries matter. Only the last entry taken must stay where it is.
  bool Take(const Entry& entry) {
    if (entry.sequence > moment_.sequence) return true;
    if (entry.sequence < hidden_below_) return false;
    if (entry.kind > EntryKind::kValue || merging_) [[unlikely]]
      return TakeUnusual(entry);
    found_ = entry.kind == EntryKind::kValue;
    value_ = entry.value;
    return false;
  }

  // Whether there are operands, which `Finish` has to apply.
  bool merging() const { return merging_; }
  absl::Status Finish() { return merging_ ? ApplyOperands() : absl::OkStatus(); }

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

  bool TakeUnusual(const Entry& entry);
  void StartMerge(const Entry& newest);
  absl::Status ApplyOperands();

  const View& view_;
  const Moment moment_;
  std::string_view key_;
  Sequence hidden_below_{};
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

#endif  // SIFTDB_DB_READ_RESOLUTION_H_
