// One of the places that a repair takes rows from.

#ifndef SIFTDB_DB_RECOVERY_SALVAGE_ROW_SOURCE_H_
#define SIFTDB_DB_RECOVERY_SALVAGE_ROW_SOURCE_H_

#include <string_view>
#include <vector>

#include "util/kv/entry.h"

namespace siftdb::internal {

class RowSource {
 public:
  virtual ~RowSource() = default;

  // To the first key, and then to each greater one. False at the end.
  virtual bool Next() = 0;

  // What these give is good until the next move.
  virtual std::string_view key() const = 0;
  // Newest first.
  virtual void AppendEntries(std::vector<Entry>& entries) const = 0;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_RECOVERY_SALVAGE_ROW_SOURCE_H_
