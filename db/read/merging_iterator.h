// Merges memtables and runs into one stream of distinct keys, each with all of its entries. Scans,
// flushes and compactions all read through it. For one thread at a time.

#ifndef SIFTDB_DB_READ_MERGING_ITERATOR_H_
#define SIFTDB_DB_READ_MERGING_ITERATOR_H_

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "db/read/merge_queue.h"
#include "db/read/run_iterator.h"
#include "db/read/visibility.h"
#include "db/version/run.h"
#include "memtable/memtable.h"
#include "table/read/block_access.h"
#include "util/kv/entry.h"
#include "util/kv/key.h"
#include "util/kv/range_tombstones.h"

namespace siftdb::internal {

class MergingIterator {
 public:
  // Both lists are newest first, and what they refer to must outlive the iterator.
  MergingIterator(std::span<const std::shared_ptr<const Memtable>> memtables,
                  std::span<const Run> runs, const BlockAccess& access,
                  const DeletedRanges& deleted);

  // To the first key at or after `key`, facing forward. `key` must not point into the iterator.
  void Seek(std::string_view key);
  // To the last key before `key`, or the last of all, facing backward.
  void SeekBefore(std::optional<std::string_view> key);

  // False past the end and after an error, which is final.
  bool valid() const { return !queue_.empty(); }
  const absl::Status& status() const { return status_; }
  Direction direction() const { return queue_.direction(); }

  // The rest need a valid iterator. Keys and values are good until it moves.
  std::string_view key() const { return queue_.front().key; }

  // Calls `visit` with each entry of the key, newest first, until it returns false. Those after
  // `limit` may be left out.
  template <typename Visit>
  void ForEachEntry(Visit visit, Sequence limit = kMaxSequence) const {
    queue_.ForEachAtFront([&](const Source& source) { return source.ForEachEntry(visit, limit); });
  }

  // To the next key in the direction that it faces.
  void Advance();

  // Takes the runs past those of their tables, or parts of them, that a range deletion wholly
  // hides. The key before the present one must be among the covered.
  void SkipTablesHiddenBy(const Coverage& coverage);

  // Goes past the end.
  void Stop() { queue_.Clear(); }
  // The same if `outcome` is an error, which is then final.
  void FailOn(const absl::Status& outcome) {
    status_.Update(outcome);
    if (!status_.ok()) Stop();
  }

 private:
  struct Source : MergeSource {
    std::variant<RunIterator, MemtableIterator> iterator;

    template <typename Visit>
    bool ForEachEntry(Visit& visit, Sequence limit) const {
      if (const auto* run = std::get_if<RunIterator>(&iterator))
        return run->row().ForEachEntry(visit);
      return std::get_if<MemtableIterator>(&iterator)->entries().ForEachEntry(visit, limit);
    }
  };

  template <typename Cursor, typename Step>
  void ForEach(Step step);
  template <typename Move>
  void Restart(Direction direction, Move move);
  template <typename Move>
  bool MoveSource(Source& source, Move move);

  std::vector<Source> sources_;  // newest first
  MergeQueue<Source> queue_;
  absl::Status status_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_MERGING_ITERATOR_H_
