#include "db/version/operand_window.h"

#include <algorithm>
#include <new>
#include <utility>

namespace siftdb::internal {
namespace {

// Fewer expired operands are not worth building the tree again for.
constexpr size_t kLeastDropped = 32;

constexpr size_t kSizeCheckPeriod = 32;

}  // namespace

OperandWindow::OperandWindow(const MergeOperator& merge_operator, std::span<const Operand> operands,
                             const std::optional<Operand>& base, const Vantage& from)
    : from_(from) {
  const MutexLock lock(mutex_);
  if (base.has_value()) {
    base_ = base->payload;
    base_deadline_ = base->deadline;
  }
  Append(merge_operator, operands);
}

size_t OperandWindow::EstimateBytes(std::span<const Operand> operands,
                                    const std::optional<Operand>& base) {
  // The upper levels, and the room that arrays keep spare.
  constexpr size_t kOverheadFactor = 3;
  size_t bytes = 0;
  for (const Operand& operand : operands) bytes += sizeof(operand) + operand.payload.size();
  return kOverheadFactor * bytes + (base.has_value() ? base->payload.size() : 0);
}

bool OperandWindow::Read(const MergeOperator& merge_operator, const Vantage& reader,
                         std::span<const Operand> newer, Sequence reached,
                         absl::FunctionRef<void(const Recipe&)> follow) {
  const MutexLock lock(mutex_);
  const std::optional<size_t> position = tree_.PositionOf(reached);
  if (!position.has_value()) return false;
  size_t end = *position + 1;
  if (!newer.empty() && newer.front().sequence > newest()) {
    // Any that it has after `reached` are in `newer` too, perhaps folded by a compaction.
    if (end < tree_.size()) tree_.Truncate(end);
    Append(merge_operator, std::exchange(newer, {}));
    end = tree_.size();
  }

  const OperandTree::LiveStretch live = tree_.LiveBefore(end, reader.time);
  if (live.begin == 0 && !reader.HasReached(from_)) return false;
  Recipe recipe{.base = {}, .operands = {}, .first_deadline = live.first_deadline};
  if (live.begin == 0 && base_.has_value() && base_deadline_ > reader.time) {
    recipe.base = *base_;
    recipe.first_deadline = std::min(recipe.first_deadline, base_deadline_);
  }
  pieces_.clear();
  tree_.Collect(merge_operator, live.begin, end, pieces_);
  // NOLINTNEXTLINE(modernize-loop-convert): Clang 14 cannot compile std::views
  for (auto operand = newer.rbegin(); operand != newer.rend(); ++operand) {
    pieces_.push_back(operand->payload);
    recipe.first_deadline = std::min(recipe.first_deadline, operand->deadline);
  }
  recipe.operands = pieces_;
  follow(recipe);

  // Some expired ones stay, for readers that are a little behind.
  const size_t rest = tree_.size() - live.begin;
  if (live.begin > rest + kLeastDropped) DropOldest(merge_operator, live.begin - rest / 4 - 1);
  return true;
}

void OperandWindow::Append(const MergeOperator& merge_operator, std::span<const Operand> operands) {
  const size_t size_before = tree_.size();
  try {
    // NOLINTNEXTLINE(modernize-loop-convert): Clang 14 cannot compile std::views
    for (auto operand = operands.rbegin(); operand != operands.rend(); ++operand)
      tree_.Append(merge_operator, *operand);
  } catch (const std::bad_alloc&) {
    tree_.Truncate(size_before);  // other readers must not find a part of an operand
    throw;
  }
  newest_.store(operands.front().sequence, std::memory_order_relaxed);
  // Adding up the size for every small operand would be a good part of a read's work.
  if (operands.size() > 1 || operands.front().payload.size() > memory_bytes() / kSizeCheckPeriod ||
      tree_.size() % kSizeCheckPeriod == 0)
    PublishSize();
}

void OperandWindow::DropOldest(const MergeOperator& merge_operator, size_t count) {
  OperandTree kept;
  for (size_t position = count; position < tree_.size(); ++position)
    kept.Append(merge_operator, tree_.at(position));
  from_ = {.time = tree_.at(count - 1).deadline};
  base_.reset();
  tree_ = std::move(kept);
  PublishSize();
}

void OperandWindow::PublishSize() {
  memory_bytes_.store(sizeof(*this) + tree_.memory_bytes() + (base_ ? base_->size() : 0),
                      std::memory_order_relaxed);
}

}  // namespace siftdb::internal
