#include "db/read/run_cursor.h"

#include <algorithm>

namespace siftdb::internal {

// Where no table qualifies, a seek goes to the one at that end, which then finds no key either.

size_t RunCursor::TableFor(std::string_view key) const {
  return Within(run_.first(run_.size() - 1), key, std::nullopt).begin() - run_.begin();
}

void RunCursor::Seek(std::string_view key) {
  table_ = TableFor(key);
  cursor_.Seek(run_[table_]->table(), key);
}

void RunCursor::SeekBefore(std::optional<std::string_view> key) {
  table_ = std::max<size_t>(Within(run_, "", key).size(), 1) - 1;
  cursor_.SeekBefore(run_[table_]->table(), key);
}

}  // namespace siftdb::internal
