#include "db/read/get_context.h"

#include <algorithm>
#include <utility>

#include "db/format/batch_format.h"
#include "db/read/large_value.h"
#include "siftdb/limits.h"
#include "table/read/block_access.h"
#include "util/base/status.h"

namespace siftdb::internal {

bool GetContext::TakeForMerge(const Entry& entry) {
  if (!merging_) StartMerge(entry);
  Merge& merge = *merge_;
  const WallTime deadline = entry.deadline();
  if (const MergeResult* const known = merge.notes.result.get();
      known != nullptr && known->from.sequence == entry.sequence) {
    merge.end = Merge::End::kResult;
    merge.first_deadline = std::min(merge.first_deadline, known->until);
    RelyOnExpiry(known->from.time);
    found_ = true;
    value_ = known->value;
    return false;
  }
  merge.first_deadline = std::min(merge.first_deadline, deadline);
  if (entry.is_value()) {
    merge.base_deadline = deadline;
    TakeValue(entry);
    return false;
  }
  if (merge.notes.window != nullptr && entry.sequence <= merge.notes.window->newest() &&
      ReadWindow(entry.sequence))
    return false;
  const std::string_view payload = entry.payload();
  merge.operands.push_back({entry.sequence, deadline, {}});
  merge.operand_sizes.push_back(payload.size());
  merge.operand_bytes.append(payload);
  return true;
}

absl::Status GetContext::Load(const BlockAccess& access, std::string_view fetched) {
  if (is_loaded()) return absl::OkStatus();
  SIFTDB_RETURN_IF_ERROR(ReadLargeValue(state_, key_, *unread_, {}, access, large_value_, fetched));
  return LoadFrom(large_value_);
}

std::optional<std::string_view> GetContext::FindCached(const BlockAccess& access,
                                                       BlockLease& lease) const {
  return FindCachedValue(state_, key_, *unread_, access, lease);
}

void GetContext::StartMerge(const Entry& newest) {
  if (merge_ == nullptr) merge_ = std::make_unique<Merge>();
  merge_->operand_bytes.clear();
  merge_->operands.resize(0);
  merge_->operand_sizes.resize(0);
  merge_->newest = newest.sequence;
  newest_deadline_ = newest.deadline();
  merge_->first_deadline = kNever;
  merge_->end = Merge::End::kHistory;
  merge_->notes = state_.hints->merge_memo.Find(key_, VantageAt(point_.time));
  merging_ = true;
}

std::span<const Operand> GetContext::Operands() {
  const char* next = merge_->operand_bytes.data();
  const size_t* size = merge_->operand_sizes.data();
  for (Operand& operand : merge_->operands) {
    operand.payload = {next, *size};
    next += *size++;
  }
  return merge_->operands;
}

// A window that cannot serve the reader is not asked again.
bool GetContext::ReadWindow(Sequence reached) {
  std::shared_ptr<OperandWindow> window = std::move(merge_->notes.window);
  const MergeOperator* const merge_operator = state_.options().merge_operator.get();
  if (merge_operator == nullptr) return false;
  const size_t bytes_before = window->memory_bytes();
  const auto follow = [&](const OperandWindow::Recipe& recipe) {
    merge_->end = Merge::End::kWindow;
    merge_->first_deadline = recipe.first_deadline;
    merge_->result.assign(recipe.base.value_or(""));
    bool exists = recipe.base.has_value();
    for (const std::string_view operand : recipe.operands) {
      merge_->window_outcome =
          ApplyOperand(*merge_operator, key_, operand, std::exchange(exists, true), merge_->result);
      if (!merge_->window_outcome.ok()) break;
    }
  };
  const bool is_served =
      window->Read(*merge_operator, VantageAt(point_.time), Operands(), reached, follow);
  if (window->memory_bytes() != bytes_before)
    state_.hints->merge_memo.Add(key_, std::move(window), state_.MergeMemoLimitBytes());
  return is_served;
}

absl::Status GetContext::ApplyOperands() {
  bool exists = std::exchange(found_, false);
  const MergeOperator* const merge_operator = state_.options().merge_operator.get();
  if (merge_operator == nullptr) return state_.settings->MissingOperatorError();

  std::string& result = merge_->result;
  if (merge_->end == Merge::End::kWindow) {
    SIFTDB_RETURN_IF_ERROR(merge_->window_outcome);
  } else {
    std::optional<Operand> base;
    if (exists) base = {Sequence{}, merge_->base_deadline, value_};
    // Or appending to it would copy it again.
    if (exists && value_.size() >= kLeastMovedBytes)
      result.reserve(value_.size() + merge_->operand_bytes.size());
    result.assign(exists ? value_ : "");
    const std::span<const Operand> operands = Operands();
    for (auto operand = operands.rbegin(); operand != operands.rend(); ++operand) {
      SIFTDB_RETURN_IF_ERROR(ApplyOperand(*merge_operator, key_, operand->payload,
                                          std::exchange(exists, true), result));
    }
    if (operands.size() >= MergeMemo::kMinOperands) Remember(*merge_operator, base);
  }
  found_ = true;
  value_ = result;
  state_.counts->events.Add(ReadEvent::kOperand, merge_->operands.size());
  return absl::OkStatus();
}

// A window takes far more memory than a result, so a key gets one only once it has been read on
// both sides of a deadline.
void GetContext::Remember(const MergeOperator& merge_operator, const std::optional<Operand>& base) {
  MergeMemo& memo = state_.hints->merge_memo;
  const size_t limit_bytes = state_.MergeMemoLimitBytes();
  Vantage from = VantageAt(last_expiry_);
  memo.Add(key_, {merge_->result, from, merge_->first_deadline}, limit_bytes);

  const std::span<const Operand> operands = merge_->operands;
  if (merge_->end != Merge::End::kHistory || !merge_->notes.is_expiring || !expires_in_parts() ||
      OperandWindow::EstimateBytes(operands, base) > limit_bytes / 2)
    return;
  // With an operator that does not combine, a window would save nothing.
  if (std::string trial(operands[1].payload); !merge_operator.Combine(trial, operands[0].payload))
    return;
  from.sequence = {};
  memo.Add(key_, std::make_shared<OperandWindow>(merge_operator, operands, base, from),
           limit_bytes);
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
