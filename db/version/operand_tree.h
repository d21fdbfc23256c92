// The operands of one key, kept so that any stretch of them can be applied in a few steps.
//
// Operands that expire make a key's value that of a sliding window, so no earlier result can be
// built on, and an operator has no inverse. It may have `Combine`, though. So the operands are the
// leaves of a tree in which a node is its children combined:
//
//   level 2                   [16 .. 31]
//   level 1        [12 .. 15]            [32 .. 35]
//   level 0  10 11                                  36      a read of the operands 10 to 36
//
// Each level also remembers the stretch that it was last asked for, combined. The upper ones seldom
// change, so a read near the last takes a constant number of steps on average, and any other, such
// as a snapshot's, a logarithmic one. For one thread at a time.

#ifndef SIFTDB_DB_VERSION_OPERAND_TREE_H_
#define SIFTDB_DB_VERSION_OPERAND_TREE_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "siftdb/merge_operator.h"
#include "util/base/clock.h"
#include "util/kv/entry.h"

namespace siftdb::internal {

struct Operand {
  Sequence sequence;
  WallTime deadline;
  std::string_view payload;
};

// Positions count from the oldest operand. Every call must be given the same operator.
class OperandTree {
 public:
  struct LiveStretch {
    size_t begin;
    WallTime first_deadline;
  };

  size_t size() const { return sequences_.size(); }
  size_t memory_bytes() const;
  // Its payload is good until the next change.
  Operand at(size_t position) const;
  std::optional<size_t> PositionOf(Sequence sequence) const;

  // It must be newer than the rest.
  void Append(const MergeOperator& merge_operator, const Operand& operand);
  void Truncate(size_t count);

  // The operands before `end` that are after the last to have expired by `time`.
  LiveStretch LiveBefore(size_t end, WallTime time) const;

  // Appends operands that do the work of those from `begin` up to `end`, oldest first. They are
  // good until the next call that is not const.
  void Collect(const MergeOperator& merge_operator, size_t begin, size_t end,
               std::vector<std::string_view>& pieces) {
    CollectStretch(merge_operator, 0, begin, end, pieces);
  }

 private:
  struct Node {
    size_t bytes_end : 63;
    bool is_combined : 1;  // if not, it has no bytes and its children stand for it
    WallTime first_deadline;
  };

  struct Stretch {
    size_t begin = 0;
    size_t end = 0;
    bool is_combined = false;
    std::string bytes;
  };

  struct Level {
    std::vector<Node> nodes;
    std::string bytes;
    Stretch last_read;

    std::string_view BytesOf(size_t node) const;
    void Push(std::optional<std::string_view> combined, WallTime first_deadline);
  };

  void AddParent(const MergeOperator& merge_operator, size_t level);
  void CollectStretch(const MergeOperator& merge_operator, size_t level, size_t begin, size_t end,
                      std::vector<std::string_view>& pieces);
  void CollectNodes(size_t level, size_t begin, size_t end,
                    std::vector<std::string_view>& pieces) const;

  std::vector<Sequence> sequences_;
  std::vector<Level> levels_ = std::vector<Level>(1);
  bool deadlines_rise_ = true;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_OPERAND_TREE_H_
