// Merges memtables and runs into one stream of distinct keys, each with all of its entries. Scans,
// flushes and compactions all read through it. For one thread at a time.
//
// The sources stand in an array sorted by their keys. There are few and one is mostly far larger
// than the rest, so the front one usually stays in front: one comparison, where a heap or a loser
// tree would make several.

#ifndef SIFTDB_DB_READ_MERGE_CURSOR_H_
#define SIFTDB_DB_READ_MERGE_CURSOR_H_

#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "db/read/run_cursor.h"
#include "memtable/memtable.h"

namespace siftdb::internal {

class MergeCursor {
 public:
  // Both lists are newest first, and what they refer to must outlive the cursor.
  MergeCursor(std::span<const std::shared_ptr<const Memtable>> memtables, std::span<const Run> runs,
              const BlockAccess& access);

  // To the first key at or after `key`, facing forward. `key` must not point into the cursor.
  void Seek(std::string_view key);
  // To the last key before `key`, or the last of all, facing backward.
  void SeekBefore(std::optional<std::string_view> key);

  // False past the end and after an error, which is final.
  bool valid() const { return !order_.empty(); }
  const absl::Status& status() const { return status_; }
  Direction direction() const { return direction_; }

  // The rest need a valid cursor. Keys and values are good until it moves.
  std::string_view key() const { return order_.front()->key; }

  // Calls `visit` with each entry of the key, newest first, until it returns false. Those after
  // `limit` may be left out.
  template <typename Visit>
  void ForEachEntry(Visit visit, Sequence limit = kMaxSequence) const {
    for (const Source* source : order_) {
      if (!source->ForEachEntry(visit, limit) || !source->ties_with_next) return;
    }
  }

  // To the next key in the direction that it faces.
  void Advance();

  // Takes the runs past those of their tables, or parts of them, that a range deletion wholly
  // hides. The key before the present one must be among the covered.
  void SkipTablesHiddenBy(const Coverage& coverage);

  // Goes past the end.
  void Stop() { order_.clear(); }
  // The same if `outcome` is an error, which is then final.
  void FailOn(const absl::Status& outcome) {
    status_.Update(outcome);
    if (!status_.ok()) Stop();
  }

 private:
  struct Source {
    std::variant<RunCursor, MemtableCursor> cursor;
    std::string_view key = {};
    bool ties_with_next = false;

    template <typename Visit>
    bool ForEachEntry(Visit& visit, Sequence limit) const {
      if (const auto* run = std::get_if<RunCursor>(&cursor)) return run->row().ForEachEntry(visit);
      return std::get_if<MemtableCursor>(&cursor)->entries().ForEachEntry(visit, limit);
    }
  };

  template <typename Move>
  void Restart(Direction direction, Move move);
  template <typename Move>
  void MoveFront(Move move);
  void DropFront();
  void SinkFront();

  std::vector<Source> sources_;  // newest first, so of two at one key the lower address leads
  std::vector<Source*> order_;   // those that have a key
  Direction direction_ = Direction::kForward;
  absl::Status status_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_MERGE_CURSOR_H_
