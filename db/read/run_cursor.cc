#include "db/read/run_cursor.h"

#include <algorithm>

namespace siftdb::internal {

// Where no table qualifies, a seek goes to the one at that end, which then finds no key either.

size_t RunCursor::TableFor(std::string_view key) const {
  return Within(run_.first(run_.size() - 1), {key}).begin() - run_.begin();
}

void RunCursor::Seek(std::string_view key) {
  table_ = TableFor(key);
  cursor_.Seek(run_[table_]->table(), key);
}

void RunCursor::SkipTablesHiddenBy(const Coverage& coverage, Direction direction) {
  const auto is_newer = [&](const TableRef& table) {
    return table->properties().largest_sequence >= coverage.sequence;
  };
  if (!valid() || is_newer(run_[table_]) || !coverage.end.has_value() || !coverage.Holds(key()))
    return;
  if (direction == Direction::kForward) {
    const Run ahead = Within(run_.subspan(table_), coverage);
    const auto newer = std::ranges::find_if(ahead, is_newer);
    Seek(newer != ahead.end() ? (*newer)->range().smallest : *coverage.end);
  } else {
    const Run behind = Within(run_.first(table_), coverage);
    const auto newer = std::find_if(behind.rbegin(), behind.rend(), is_newer);
    SeekBefore(newer != behind.rend() ? KeyAfter((*newer)->range().largest)
                                      : std::string(coverage.begin));
  }
}

void RunCursor::SeekBefore(std::optional<std::string_view> key) {
  table_ = std::max<size_t>(Within(run_, {"", key}).size(), 1) - 1;
  cursor_.SeekBefore(run_[table_]->table(), key);
}

}  // namespace siftdb::internal
