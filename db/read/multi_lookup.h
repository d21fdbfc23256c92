// Finding many keys in a read state.
//
// One lookup waits for each of its cache misses and reads in turn. A batch takes each step for many
// keys before it needs the result for any, and reads the tables in block order, so that keys which
// share a block share its read.

#ifndef SIFTDB_DB_READ_MULTI_LOOKUP_H_
#define SIFTDB_DB_READ_MULTI_LOOKUP_H_

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/read/filter_fast_path.h"
#include "db/read/lookup.h"
#include "util/fs/read_queue.h"

namespace siftdb::internal {

using FoundCallback = absl::FunctionRef<void(size_t index, std::string_view value)>;

// For one call. The caller must hold the context's state by a counted reference.
struct MultiLookup {
  FilterFastPath fast_path;
  ReadRings& rings;
  const ReadContext& context;

  // `found` may use the database.
  absl::Status FindValues(std::span<const std::string_view> keys, FoundCallback found) const;
  // Whether each key has a value.
  absl::StatusOr<std::vector<bool>> FindKeys(std::span<const std::string_view> keys) const;
};

}  // namespace siftdb::internal

#endif  // SIFTDB_DB_READ_MULTI_LOOKUP_H_
