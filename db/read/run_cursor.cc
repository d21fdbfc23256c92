#include "db/read/run_cursor.h"

#include <algorithm>

namespace siftdb::internal {

// Where no table qualifies, both go to the one at that end, which then finds no key either.

void RunCursor::Seek(std::string_view key) {
  table_ = run_.size() - std::max<size_t>(Within(run_, key, std::nullopt).size(), 1);
  cursor_.Seek(run_[table_]->table(), key);
}

void RunCursor::SeekBefore(std::optional<std::string_view> key) {
  table_ = std::max<size_t>(Within(run_, "", key).size(), 1) - 1;
  cursor_.SeekBefore(run_[table_]->table(), key);
}

}  // namespace siftdb::internal
