#include "db/version/operand_tree.h"

#include <algorithm>
#include <array>

namespace siftdb::internal {
namespace {

constexpr size_t kFanoutBits = 2;
constexpr size_t kFanout = size_t{1} << kFanoutBits;

// Applying a piece of this size is mostly copying it, so nothing is gained by making it larger.
constexpr size_t kLargePieceBytes = 2048;

// False if the operator cannot, or if the result is large and grows with its parts, as a list does.
// Every level would then be one more copy of the operands.
bool CombineAll(const MergeOperator& merge_operator, std::span<const std::string_view> pieces,
                std::string& combined) {
  combined = pieces.front();
  size_t largest = combined.size();
  size_t total = combined.size();
  for (const std::string_view piece : pieces.subspan(1)) {
    if (!merge_operator.Combine(combined, piece)) return false;
    largest = std::max(largest, piece.size());
    total += piece.size();
    if (combined.size() > std::max(kLargePieceBytes, 2 * largest)) return false;
  }
  return combined.size() <= std::max(kLargePieceBytes, total / 2);
}

}  // namespace

std::string_view OperandTree::Level::BytesOf(size_t node) const {
  const size_t start = node == 0 ? size_t{0} : size_t{nodes[node - 1].bytes_end};
  return {bytes.data() + start, nodes[node].bytes_end - start};
}

void OperandTree::Level::Push(std::optional<std::string_view> combined, WallTime first_deadline) {
  bytes.append(combined.value_or(""));
  nodes.push_back({bytes.size(), combined.has_value(), first_deadline});
}

size_t OperandTree::memory_bytes() const {
  size_t total = sequences_.capacity() * sizeof(Sequence);
  for (const Level& level : levels_) {
    total += sizeof(level) + level.nodes.capacity() * sizeof(Node) + level.bytes.capacity() +
             level.last_read.bytes.capacity();
  }
  return total;
}

Operand OperandTree::at(size_t position) const {
  return {sequences_[position], levels_[0].nodes[position].first_deadline,
          levels_[0].BytesOf(position)};
}

std::optional<size_t> OperandTree::PositionOf(Sequence sequence) const {
  if (!sequences_.empty() && sequences_.back() == sequence) return size() - 1;
  const auto found = std::ranges::lower_bound(sequences_, sequence);
  if (found == sequences_.end() || *found != sequence) return std::nullopt;
  return found - sequences_.begin();
}

void OperandTree::Append(const MergeOperator& merge_operator, const Operand& operand) {
  if (size() > 0 && operand.deadline < levels_[0].nodes.back().first_deadline)
    deadlines_rise_ = false;
  levels_[0].Push(operand.payload, operand.deadline);
  for (size_t level = 0; levels_[level].nodes.size() % kFanout == 0; ++level)
    AddParent(merge_operator, level);
  sequences_.push_back(operand.sequence);
}

// Of the last nodes of `level`.
void OperandTree::AddParent(const MergeOperator& merge_operator, size_t level) {
  if (level + 1 == levels_.size()) levels_.emplace_back();
  const Level& children = levels_[level];
  std::array<std::string_view, kFanout> pieces;
  bool is_combined = true;
  WallTime first_deadline = kNever;
  for (size_t i = 0; i < kFanout; ++i) {
    const size_t child = children.nodes.size() - kFanout + i;
    pieces[i] = children.BytesOf(child);
    is_combined = is_combined && children.nodes[child].is_combined;
    first_deadline = std::min(first_deadline, children.nodes[child].first_deadline);
  }
  std::string bytes;
  is_combined = is_combined && CombineAll(merge_operator, pieces, bytes);
  levels_[level + 1].Push(is_combined ? std::optional<std::string_view>(bytes) : std::nullopt,
                          first_deadline);
}

void OperandTree::Truncate(size_t count) {
  sequences_.resize(count);
  for (Level& level : levels_) {
    level.nodes.resize(count);
    level.bytes.resize(count == 0 ? size_t{0} : size_t{level.nodes.back().bytes_end});
    level.last_read = {};
    count /= kFanout;
  }
}

OperandTree::LiveStretch OperandTree::LiveBefore(size_t end, WallTime time) const {
  if (deadlines_rise_) {
    const auto leaves = std::span(levels_[0].nodes).first(end);
    const auto live = std::ranges::upper_bound(leaves, time, {}, &Node::first_deadline);
    return {static_cast<size_t>(live - leaves.begin()),
            live != leaves.end() ? live->first_deadline : kNever};
  }
  // Goes back in ever longer strides, and then down into the first node that has an expired one.
  LiveStretch live{end, kNever};
  bool may_climb = true;
  for (size_t level = 0; live.begin > 0;) {
    while (may_climb && (live.begin >> level * kFanoutBits) % kFanout == 0) ++level;
    const size_t shift = level * kFanoutBits;
    const WallTime deadline = levels_[level].nodes[(live.begin >> shift) - 1].first_deadline;
    if (deadline > time) {
      live = {live.begin - (size_t{1} << shift), std::min(live.first_deadline, deadline)};
    } else if (level > 0) {
      --level;
      may_climb = false;
    } else {
      break;
    }
  }
  return live;
}

// `begin` and `end` count the nodes of `level`.
void OperandTree::CollectStretch(const MergeOperator& merge_operator, size_t level, size_t begin,
                                 size_t end, std::vector<std::string_view>& pieces) {
  if (end - begin < 2) return CollectNodes(level, begin, end, pieces);
  Stretch& last = levels_[level].last_read;
  const bool is_same = last.begin == begin && last.end == end;
  if (is_same && last.is_combined) return pieces.push_back(last.bytes);

  const size_t first_piece = pieces.size();
  const size_t parents_begin = (begin + kFanout - 1) / kFanout;
  const size_t parents_end = end / kFanout;
  if (parents_begin < parents_end) {
    CollectNodes(level, begin, parents_begin * kFanout, pieces);
    CollectStretch(merge_operator, level + 1, parents_begin, parents_end, pieces);
    CollectNodes(level, parents_end * kFanout, end, pieces);
  } else {
    CollectNodes(level, begin, end, pieces);
  }
  if (is_same) return;

  last.begin = last.end = 0;  // in case there is no memory for the next step
  last.is_combined = CombineAll(merge_operator, std::span(pieces).subspan(first_piece), last.bytes);
  last.begin = begin;
  last.end = end;
  if (!last.is_combined) return;
  pieces.resize(first_piece);
  pieces.push_back(last.bytes);
}

void OperandTree::CollectNodes(size_t level, size_t begin, size_t end,
                               std::vector<std::string_view>& pieces) const {
  for (size_t node = begin; node < end; ++node) {
    if (levels_[level].nodes[node].is_combined) {
      pieces.push_back(levels_[level].BytesOf(node));
    } else {
      CollectNodes(level - 1, node * kFanout, (node + 1) * kFanout, pieces);
    }
  }
}

}  // namespace siftdb::internal
