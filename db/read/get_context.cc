#include "db/read/get_context.h"

#include <algorithm>
#include <utility>

#include "db/format/batch_format.h"
#include "siftdb/limits.h"
#include "table/read/block_access.h"
#include "util/base/status.h"

namespace siftdb::internal {

bool GetContext::TakeForMerge(const Entry& entry) {
  if (!merging_) StartMerge(entry);
  const MergeResult* const known = merge_->remembered.get();
  const bool is_known = known != nullptr && known->newest == entry.sequence &&
                        known->tombstone == tombstone_ && known->from <= point_.time &&
                        point_.time < known->until;
  merge_->first_deadline =
      std::min(merge_->first_deadline, is_known ? known->until : entry.deadline());
  if (is_known) {
    found_ = true;
    value_ = known->value;
    return false;
  }
  if (entry.is_value()) {
    found_ = true;
    value_ = entry.payload();
    return false;
  }
  merge_->operand_starts.push_back(merge_->operand_bytes.size());
  merge_->operand_bytes.append(entry.payload());
  return true;
}

void GetContext::StartMerge(const Entry& newest) {
  if (merge_ == nullptr) merge_ = std::make_unique<Merge>();
  merge_->operand_bytes.clear();
  merge_->operand_starts.clear();
  merge_->newest = newest.sequence;
  newest_deadline_ = newest.deadline();
  merge_->first_deadline = kNever;
  merge_->remembered = state_.hints->merge_memo.Find(key_);
  merging_ = true;
}

absl::Status GetContext::ApplyOperands() {
  bool exists = std::exchange(found_, false);
  const MergeOperator* const merge_operator = state_.options().merge_operator.get();
  if (merge_operator == nullptr) return state_.settings->MissingOperatorError();

  std::string& result = merge_->result.assign(exists ? value_ : "");
  std::string_view operands = merge_->operand_bytes;
  const std::vector<size_t>& starts = merge_->operand_starts;
  for (size_t left = starts.size(); left > 0; --left) {
    const size_t start = starts[left - 1];
    SIFTDB_RETURN_IF_ERROR(ApplyOperand(*merge_operator, key_, operands.substr(start),
                                        std::exchange(exists, true), result));
    operands = operands.substr(0, start);
  }
  found_ = true;
  value_ = result;

  state_.counts->events.Add(ReadEvent::kOperand, starts.size());
  if (starts.size() >= MergeMemo::kMinOperands &&
      key_.size() + result.size() <= MergeMemo::kMaxBytes) {
    state_.hints->merge_memo.Add({std::string(key_), result, merge_->newest, tombstone_,
                                  point_.time, merge_->first_deadline});
  }
  return absl::OkStatus();
}

absl::Status ApplyOperand(const MergeOperator& merge_operator, std::string_view key,
                          std::string_view operand, bool exists, std::string& value) {
  absl::Status status = merge_operator.Apply(key, operand, exists, value);
  // That code would pass the key off as absent.
  if (absl::IsNotFound(status)) return absl::InvalidArgumentError(status.message());
  SIFTDB_RETURN_IF_ERROR(std::move(status));
  return value.size() > kMaxValueBytes ? OverLimit("merged value", value.size(), kMaxValueBytes)
                                       : absl::OkStatus();
}

}  // namespace siftdb::internal
