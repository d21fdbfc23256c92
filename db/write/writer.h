// Turns a write call into a request to the pipeline: checks it, names its families by their ids,
// and gives it its deadlines. It holds no lock and no state, and is safe to share between threads.

#ifndef SIFTDB_DB_WRITE_WRITER_H_
#define SIFTDB_DB_WRITE_WRITER_H_

#include <array>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "db/tree/forest.h"
#include "db/tree/timeline.h"
#include "db/write/batch_format.h"
#include "db/write/write_pipeline.h"
#include "siftdb/options.h"
#include "util/base/status.h"

namespace siftdb::internal {

// What is inside a `WriteBatch`.
struct BatchContents {
  std::string_view changes;
  const Trees& families;
  bool has_merges;
};

class Writer {
 public:
  Writer(const Forest& forest, Timeline& timeline, WritePipeline& pipeline)
      : forest_(forest), timeline_(timeline), pipeline_(pipeline) {}

  // A batch of one, which mostly fits on the stack.
  absl::StatusOr<WriteOutcome> Write(Tree& tree, Change change, const WriteOptions& options,
                                     const Absence* only_if = nullptr) const {
    SIFTDB_RETURN_IF_ERROR(CheckChange(change));
    change.family = tree.id();
    if (change.kind == EntryKind::kOperand || !IsPlain(tree, options)) [[unlikely]] {
      SIFTDB_RETURN_IF_ERROR(CheckOptions(options));
      SIFTDB_RETURN_IF_ERROR(CheckOperand(tree, change));
      change.deadline = Deadline(tree, options);
    }
    const size_t size = change.EncodedSize();
    std::array<char, 1024> small;
    const auto large = size > small.size() ? std::make_unique_for_overwrite<char[]>(size) : nullptr;
    char* const bytes = large != nullptr ? large.get() : small.data();
    change.EncodeTo(bytes);
    Tree* const trees[] = {&tree};
    return pipeline_.Write({{bytes, change.IsEmptyRange() ? 0 : size}, trees, only_if},
                           Logging(options));
  }

  // `tree` takes the changes that name no family.
  absl::Status WriteBatch(Tree& tree, const BatchContents& batch,
                          const WriteOptions& options) const;

  static absl::Status CheckOptions(const WriteOptions& options);

 private:
  static bool IsPlain(const Tree& tree, const WriteOptions& options) {
    return !options.skip_log && !options.time_to_live.has_value() &&
           !options.deadline.has_value() && tree.time_to_live() == kForever;
  }
  static LogUse Logging(const WriteOptions& options) {
    return options.sync ? LogUse::kSync : options.skip_log ? LogUse::kSkip : LogUse::kAppend;
  }
  // OK for any other kind of change.
  static absl::Status CheckOperand(const Tree& tree, const Change& change);
  WallTime Deadline(const Tree& tree, const WriteOptions& options) const;

  const Forest& forest_;
  Timeline& timeline_;
  WritePipeline& pipeline_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_WRITE_WRITER_H_
