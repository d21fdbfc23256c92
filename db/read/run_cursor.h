// Walks a run's tables as if they were one. For one thread at a time; the run must outlive it.
// The calls mean what they do for a `TableCursor`.

#ifndef SIFTDB_DB_READ_RUN_CURSOR_H_
#define SIFTDB_DB_READ_RUN_CURSOR_H_

#include <optional>
#include <string_view>

#include "db/tree/version.h"
#include "table/read/table_cursor.h"

namespace siftdb::internal {

class RunCursor {
 public:
  // `run` must not be empty.
  RunCursor(Run run, const BlockAccess& access) : run_(run), cursor_(access) {}

  // Starts loading what a seek to `key` will need, so that the waits of several runs overlap.
  void Prefetch(std::string_view key) const { run_[TableFor(key)]->table().Prefetch(key); }

  void Seek(std::string_view key);
  void SeekBefore(std::optional<std::string_view> key);

  bool valid() const { return cursor_.valid(); }
  const absl::Status& status() const { return cursor_.status(); }
  std::string_view key() const { return cursor_.key(); }
  const Row& row() const { return cursor_.row(); }

  void Next() {
    cursor_.Next();
    if (!valid() && table_ + 1 < run_.size()) [[unlikely]]
      cursor_.Seek(run_[++table_]->table(), "");
  }
  void Prev() {
    cursor_.Prev();
    if (!valid() && table_ > 0) [[unlikely]]
      cursor_.SeekBefore(run_[--table_]->table(), std::nullopt);
  }

  // Stays where it is, unless that is covered and in a table that is older than the deletion.
  void SkipTablesHiddenBy(const Coverage& coverage, Direction direction);

 private:
  size_t TableFor(std::string_view key) const;

  Run run_;
  size_t table_ = 0;
  TableCursor cursor_;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_RUN_CURSOR_H_
