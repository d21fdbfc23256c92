// The recent history of one key whose operands are expiring. Readers add the operands that it lacks
// and take their values from it, and it sheds what has long expired. Safe to share between threads.

#ifndef SIFTDB_DB_VERSION_OPERAND_WINDOW_H_
#define SIFTDB_DB_VERSION_OPERAND_WINDOW_H_

#include <atomic>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/functional/function_ref.h"
#include "db/version/hints.h"
#include "db/version/operand_tree.h"
#include "siftdb/merge_operator.h"
#include "util/base/clock.h"
#include "util/kv/entry.h"
#include "util/sync/mutex.h"

namespace siftdb::internal {

class OperandWindow {
 public:
  // What a reader has to do: apply `operands`, oldest first, to `base`.
  struct Recipe {
    std::optional<std::string_view> base;
    std::span<const std::string_view> operands;
    WallTime first_deadline;
  };

  // `operands` are newest first, and lie on `base`. Nothing under that matters to a reader who has
  // reached `from`.
  OperandWindow(const MergeOperator& merge_operator, std::span<const Operand> operands,
                const std::optional<Operand>& base, const Vantage& from);

  // About what one of those would take.
  static size_t EstimateBytes(std::span<const Operand> operands,
                              const std::optional<Operand>& base);

  // For a reader who has met `newer`, newest first, and then the live operand `reached`. Calls
  // `follow` under a lock, and keeps `newer` for later readers. False if it cannot serve this one.
  bool Read(const MergeOperator& merge_operator, const Vantage& reader,
            std::span<const Operand> newer, Sequence reached,
            absl::FunctionRef<void(const Recipe&)> follow);

  Sequence newest() const { return newest_.load(std::memory_order_relaxed); }
  size_t memory_bytes() const { return memory_bytes_.load(std::memory_order_relaxed); }

 private:
  void Append(const MergeOperator& merge_operator, std::span<const Operand> operands)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void DropOldest(const MergeOperator& merge_operator, size_t count)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void PublishSize() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  std::atomic<Sequence> newest_{};
  std::atomic<size_t> memory_bytes_ = 0;

  Mutex mutex_;
  Vantage from_ ABSL_GUARDED_BY(mutex_);
  std::optional<std::string> base_ ABSL_GUARDED_BY(mutex_);
  WallTime base_deadline_ ABSL_GUARDED_BY(mutex_) = kNever;
  OperandTree tree_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::string_view> pieces_ ABSL_GUARDED_BY(mutex_);  // kept for its capacity
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_VERSION_OPERAND_WINDOW_H_
